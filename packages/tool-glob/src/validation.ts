import type { Validation } from '@helve/core';
import type { GlobInput } from './types.ts';

export function validateInput({ pattern }: GlobInput): Validation {
  if (pattern.trim() && !pattern.includes('\0')) return { ok: true };
  return {
    ok: false,
    message: 'pattern is blank or contains a NUL, so no name can match it. Use * to list every file.',
  };
}
