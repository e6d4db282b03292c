import { countThatFit, type FileInfo, type FolderEntry, quoteIfUnprintable, type ToolContext } from '@helve/core';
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
  const wanted = entries
    .slice(skipped, skipped + (input.limit ?? DEFAULT_LINE_LIMIT))
    .map(({ name, kind }) => quoteIfUnprintable(name) + KIND_SUFFIXES[kind]);
  const lines = wanted.slice(0, countThatFit(wanted, MAX_PAGE_LENGTH));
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
