import type { Validation } from '@helve/core';
import type { ExitPlanModeInput } from './types.ts';

export function validateInput({ plan }: ExitPlanModeInput): Validation {
  return plan?.trim() === ''
    ? { ok: false, message: 'plan is empty. Write the steps that you propose.' }
    : { ok: true };
}
