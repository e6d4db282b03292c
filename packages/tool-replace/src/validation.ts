import { ToolError } from '@helve/core';
import { MAX_CANDIDATES, MAX_CHANGED_BYTES, MAX_CHANGED_FILES, MAX_REPLACEMENTS } from './constants.ts';
import type { ReplaceInput } from './types.ts';

export interface Totals {
  files: number;
  bytes: number;
  replacements: number;
}

const LIMITS: { total: keyof Totals; most: number; excess: string }[] = [
  { total: 'files', most: MAX_CHANGED_FILES, excess: `${MAX_CHANGED_FILES} files` },
  { total: 'bytes', most: MAX_CHANGED_BYTES, excess: `${MAX_CHANGED_BYTES / 2 ** 20} MB of files` },
  { total: 'replacements', most: MAX_REPLACEMENTS, excess: `${MAX_REPLACEMENTS} places` },
];

export function checkInput({ pattern, replacement, mode }: ReplaceInput): void {
  if (mode !== 'regex' && pattern === replacement) throw new ToolError('pattern and replacement are the same.');
}

export function checkCandidates({ glob }: ReplaceInput, total: number): void {
  if (total > MAX_CANDIDATES) {
    throw new ToolError(`${glob} leaves ${total} files to search, over the limit of ${MAX_CANDIDATES}. Narrow it.`);
  }
}

export function checkTotals(totals: Totals): void {
  const broken = LIMITS.find(({ total, most }) => totals[total] > most);
  if (broken) throw new ToolError(`This would change over ${broken.excess}. Narrow the glob, and work in parts.`);
}

export function nothingToChange({ glob, mode }: ReplaceInput, globMatches: number): ToolError {
  if (globMatches === 0) {
    return new ToolError(
      `No file matches ${glob}. It counts from \`path\`, and ignored and secret files are left out.`,
    );
  }
  return new ToolError(
    `Nothing to replace: in mode ${mode}, pattern changes no text file of the ${globMatches} that match ${glob}.`,
  );
}
