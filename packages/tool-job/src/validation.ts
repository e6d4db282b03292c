import type { Validation } from '@helve/core';
import { MAX_WAIT_MS } from './constants.ts';
import type { JobInput } from './types.ts';

export function validateInput({ action, id, timeout = 0 }: JobInput): Validation {
  if (action !== 'list' && !id) return { ok: false, message: `${action} needs the job's id. Use list to find it.` };
  if (timeout > MAX_WAIT_MS)
    return { ok: false, message: `timeout is at most ${MAX_WAIT_MS} ms. Wait more than once.` };
  return { ok: true };
}
