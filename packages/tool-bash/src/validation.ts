import type { Validation } from '@helve/core';
import { MAX_TIMEOUT_MS } from './constants.ts';
import type { BashInput } from './types.ts';

export function validateInput({ command, timeout = 0, run_in_background }: BashInput): Validation {
  if (!command.trim()) return { ok: false, message: 'The command is empty. Give the text for bash to run.' };
  if (timeout > MAX_TIMEOUT_MS && !run_in_background) {
    return { ok: false, message: `timeout is at most ${MAX_TIMEOUT_MS} ms. For a longer task, set run_in_background.` };
  }
  return { ok: true };
}
