import type { Validation } from '@helve/core';
import { MAX_RESULTS } from './constants.ts';
import type { ToolSearchInput } from './types.ts';
import { selectedNames, wordsOf } from './utils.ts';

export function validateInput({ query }: ToolSearchInput): Validation {
  const names = selectedNames(query);
  if (!(names ?? wordsOf(query)).length)
    return { ok: false, message: 'The query is empty. Give keywords, or "select:" and the names of tools.' };
  if (names && names.length > MAX_RESULTS)
    return { ok: false, message: `That selects ${names.length} tools. Select at most ${MAX_RESULTS} at a time.` };
  return { ok: true };
}
