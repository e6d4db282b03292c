import { messageOf } from '@helve/core';
import { quoteLargeIntegers } from '@helve/system';
import { UsageError } from '../setup/usage-error.ts';

/** Parses the input of a call that the user typed. No integer is rounded. */
export function parseToolInput(json: string, example: string): unknown {
  try {
    return JSON.parse(quoteLargeIntegers(json));
  } catch (error) {
    throw new UsageError(`The input is not JSON (${messageOf(error)}). For example: ${example}`);
  }
}
