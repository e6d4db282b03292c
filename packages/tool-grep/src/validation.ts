import type { Validation } from '@helve/core';
import { MAX_PATTERN_LENGTH } from './constants.ts';
import type { GrepInput } from './types.ts';

const PROBLEMS: { applies(input: GrepInput): boolean; message: string }[] = [
  {
    applies: ({ pattern }) => pattern.length > MAX_PATTERN_LENGTH,
    message: `pattern is longer than ${MAX_PATTERN_LENGTH} characters. Search for a distinctive part of it.`,
  },
  {
    applies: ({ pattern, glob, type }) => [pattern, glob, type].some((text) => text?.includes('\0')),
    message: 'The input contains a NUL character. To search one file for that byte, write \\x00.',
  },
  {
    // An even number of backslashes does not escape the `n` after them.
    applies: ({ pattern, multiline }) => !multiline && /\n|(?<!\\)(\\\\)*\\n/.test(withoutClasses(pattern)),
    message: 'pattern contains a line break, and lines are searched one at a time. Set multiline to true.',
  },
];

export function validateInput(input: GrepInput): Validation {
  const problem = PROBLEMS.find(({ applies }) => applies(input));
  return problem ? { ok: false, message: problem.message } : { ok: true };
}

/** Removes character classes, because `[^\n]*` is valid in a single-line search. */
const withoutClasses = (pattern: string): string => pattern.replace(/\\.|\[(\\.|[^\]\\])*\]/g, keepEscapes);

const keepEscapes = (token: string): string => (token.startsWith('[') ? '' : token);
