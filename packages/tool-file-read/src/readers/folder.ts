import type { FileInfo, FolderEntry, ToolContext } from '@helve/core';
import { quoteIfUnprintable } from '@helve/core';
import { DEFAULT_LINE_LIMIT, MAX_PAGE_LENGTH } from '../constants.ts';
import type { ReadInput } from '../types.ts';
import { type ReadResult, withNotes } from '../utils.ts';

/** The same suffixes that `ls -F` uses. */
const KIND_SUFFIXES: Record<FolderEntry['kind'], string> = { file: '', folder: '/', link: '@', special: '|' };

export async function readFolder(
  { path, realPath }: FileInfo,
  input: ReadInput,
  context: ToolContext,
): Promise<ReadResult> {
  const entries = await context.files.list(realPath);
  const skipped = (input.offset || 1) - 1;
  const lines: string[] = [];
  let length = 0;
  for (const { name, kind } of entries.slice(skipped, skipped + (input.limit ?? DEFAULT_LINE_LIMIT))) {
    const line = quoteIfUnprintable(name) + KIND_SUFFIXES[kind];
    length += line.length + 1;
    if (length > MAX_PAGE_LENGTH) break;
    lines.push(line);
  }
  const last = skipped + lines.length;
  return {
    content: withNotes(lines.join('\n'), [
      entries.length === 0 && `${path} is an empty folder.`,
      entries.length > 0 && lines.length === 0 && `${path} has no entry past offset ${entries.length}.`,
      last < entries.length && `Entries ${skipped + 1}-${last} of ${entries.length}. Continue with offset ${last + 1}.`,
    ]),
    data: { kind: 'folder', path, entries: entries.length },
  };
}
