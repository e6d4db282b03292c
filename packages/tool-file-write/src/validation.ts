import { type TextFile, ToolError } from '@helve/core';
import { MAX_SIZE_WORTH_READING } from './constants.ts';
import type { WriteInput } from './types.ts';

const REFUSAL_REASONS = {
  none: 'exists, and you have not read it',
  part: 'was read only in part, and the rest would be lost',
  outdated: 'has changed since you read it, and that change would be lost',
};

export function checkPath({ file_path }: WriteInput): void {
  if (file_path.endsWith('/')) throw new ToolError(`${file_path} names a folder. Add the name of the file.`);
}

/** A file may be replaced only if the model has read all of its current content. */
export function requireFullyRead(file: TextFile | undefined, path: string): TextFile {
  if (!file) throw new ToolError(`${path} is a binary file. To put text in its place, remove it first.`);
  const seen = file.seen();
  if (seen.kind === 'all') return file;
  if (seen.kind === 'part' && seen.wasCut) {
    const line = seen.firstUnseenLine;
    throw new ToolError(
      `Read cut line ${line} of ${path} short, and the rest of that line would be lost. Use Edit, or Read it with offset ${line} and limit 1, which shows more of it.`,
    );
  }
  const remedy =
    file.size > MAX_SIZE_WORTH_READING
      ? 'It is too long to read whole: use Edit, or if the user wants none of it, remove it first.'
      : `Read it ${seen.kind === 'part' ? `from offset ${seen.firstUnseenLine} to its end` : 'first'}, or use Edit.`;
  throw new ToolError(`${path} ${REFUSAL_REASONS[seen.kind]}. ${remedy}`);
}
