import { type TextFile, ToolError } from '@helve/core';
import type { WriteInput } from './types.ts';

const UNSEEN: Record<Exclude<ReturnType<TextFile['seen']>, 'all'>, string> = {
  none: 'exists, and you have not read it. Read it first, or use Edit.',
  part: 'was read only in part, and the rest would be lost unseen. Read all of it first, or use Edit.',
  outdated: 'has changed since you read it. Read it again, so that the change is not lost.',
};

export function checkPath({ file_path }: WriteInput): void {
  if (file_path.endsWith('/')) throw new ToolError(`${file_path} names a folder. Add the name of the file.`);
}

/** Only text that the model has seen, as it is now, may be replaced. */
export function requireSeen(file: TextFile | undefined, path: string): TextFile {
  if (!file) throw new ToolError(`${path} is a binary file. To put text in its place, remove it first.`);
  const seen = file.seen();
  if (seen !== 'all') throw new ToolError(`${path} ${UNSEEN[seen]}`);
  return file;
}
