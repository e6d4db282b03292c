import { ToolError } from '@helve/core';
import { MAX_CANDIDATES, MAX_CHANGED_BYTES, MAX_CHANGED_FILES, MAX_REPLACEMENTS } from './constants.ts';
import type { ReplaceInput } from './types.ts';

export interface ChangeTotals {
  files: number;
  bytes: number;
  replacements: number;
}

const LIMITS: { total: keyof ChangeTotals; max: number; excess: string }[] = [
  { total: 'files', max: MAX_CHANGED_FILES, excess: `${MAX_CHANGED_FILES} files` },
  { total: 'bytes', max: MAX_CHANGED_BYTES, excess: `${MAX_CHANGED_BYTES / 2 ** 20} MB of files` },
  { total: 'replacements', max: MAX_REPLACEMENTS, excess: `${MAX_REPLACEMENTS} places` },
];

const LOOKS_LIKE_REGEX = /\\[bdsw.(]|\.[*+]|^\^|\$$/;

export function checkInput({ pattern, replacement, mode }: ReplaceInput): void {
  if (mode !== 'regex' && pattern === replacement) throw new ToolError('pattern and replacement are the same.');
}

/** In sed, `\n` is a line break. Here it stays two characters, which may or may not be what the caller intended. */
export function inputWarnings({ replacement, mode }: ReplaceInput): string[] {
  const sequence = mode === 'regex' && /\\[nt]/.exec(replacement)?.[0];
  return sequence ? [`${sequence} in replacement is a backslash and a letter, not a line break or a tab.`] : [];
}

export function checkCandidates({ glob }: ReplaceInput, total: number): void {
  if (total > MAX_CANDIDATES) {
    throw new ToolError(`${glob} leaves ${total} files to search, over the limit of ${MAX_CANDIDATES}. Narrow it.`);
  }
}

export function checkTotals(totals: ChangeTotals): void {
  const exceeded = LIMITS.find(({ total, max }) => totals[total] > max);
  if (exceeded) throw new ToolError(`This would change over ${exceeded.excess}. Narrow the glob, and work in parts.`);
}

export function nothingToChange({ pattern, glob, mode }: ReplaceInput, globMatches: number): ToolError {
  if (globMatches === 0) {
    return new ToolError(
      `No file matches ${glob}. It is relative to \`path\`, and ignored and secret files are left out.`,
    );
  }
  const advice = mode !== 'regex' && LOOKS_LIKE_REGEX.test(pattern) ? ' For a regular expression, set mode regex.' : '';
  return new ToolError(
    `Nothing to replace: in mode ${mode}, pattern changes no text file of the ${globMatches} that match ${glob}.${advice}`,
  );
}
