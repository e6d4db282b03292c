import { appendFileSync, closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { parseJson } from '@helve/system';
import { isMissing } from '../observe.ts';
import { PRIVATE_FILE } from './pack.ts';

export const PRIVATE_FOLDER = { recursive: true, mode: 0o700 } as const;
const LINES_PER_WRITE = 1000;
const READ_BYTES = 16 * 1024;

/** Adds JSON lines. Each starts with its line break, so a line torn by a crash spoils no later one. */
export function appendLines<Item>(file: string, items: readonly Item[], toJson: (item: Item) => unknown): void {
  for (let start = 0; start < items.length; start += LINES_PER_WRITE) {
    const lines = items.slice(start, start + LINES_PER_WRITE).map((item) => `\n${JSON.stringify(toJson(item))}`);
    appendFileSync(file, lines.join(''), { mode: PRIVATE_FILE });
  }
}

/** The whole lines from byte `start` on. A missing file has none. */
export function* readLines<Line>(file: string, start = 0): Generator<Line> {
  const descriptor = unlessMissing(() => openSync(file, 'r'));
  if (descriptor === undefined) return;
  try {
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    const decoder = new StringDecoder();
    let rest = '';
    for (let position = start, length = -1; length !== 0; position += length) {
      length = readSync(descriptor, buffer, 0, buffer.length, position);
      const lines = (rest + decoder.write(buffer.subarray(0, length))).split('\n');
      rest = length > 0 ? (lines.pop() ?? '') : '';
      for (const line of lines) {
        const value = line && parseJson(line);
        if (value) yield value as Line;
      }
    }
  } finally {
    closeSync(descriptor);
  }
}

export const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

export const modifiedAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export const listing = (folder: string): string[] => unlessMissing(() => readdirSync(folder)) ?? [];

/** Other processes prune and claim parts of the store at any time. */
export function unlessMissing<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
