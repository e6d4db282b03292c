import { pluralize, type ToolResult } from '@helve/core';
import type { ReadData } from './types.ts';

export type ReadResult = Omit<ToolResult<ReadData>, 'isError'>;

/** Each note gets its own line, in brackets, so that it is not mistaken for the file's text. */
export function withNotes(body: string, notes: (string | false | undefined)[]): string {
  return [body, ...notes.map((note) => note && `[${note}]`)].filter(Boolean).join('\n');
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return pluralize(bytes, 'byte');
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} kB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}
