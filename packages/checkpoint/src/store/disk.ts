import { readdirSync, statSync } from 'node:fs';
import { readJsonLines } from '@helve/system';
import { isMissing } from '../observe.ts';

export const PRIVATE_FOLDER = { recursive: true, mode: 0o700 } as const;

/** The records in a JSON Lines file, starting at byte `start`. Damaged lines are skipped, and a missing file is empty. */
export function* readRecords<Line extends object>(file: string, start = 0): Generator<Line> {
  try {
    for (const line of readJsonLines(file, { start })) if (line && typeof line === 'object') yield line as Line;
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

export const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

export const modifiedAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export const listOrEmpty = (folder: string): string[] => unlessMissing(() => readdirSync(folder)) ?? [];

/** Returns undefined if a path is missing. Other processes can delete or rename parts of the store at any time. */
export function unlessMissing<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
