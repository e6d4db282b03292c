import fs from 'node:fs';
import { messageOf } from '@helve/core';
import { stageCreation, stageReplacement } from './staged-write.ts';

/** Creates or replaces one of Helve's own files atomically. The file, and any folder created for it, is private. */
export function replaceFile(file: string, content: string | Uint8Array, mode = 0o600): void {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  const staged = stageCreation(file, bytes, { mode, folderMode: 0o700 });
  try {
    staged.commit();
  } finally {
    staged.discard();
  }
}

/**
 * Gives one of the user's files new content, and keeps its owner, group, mode and hard links.
 * `file` must be the real path of a regular file. If this throws, the file has its old content or the error names a backup.
 */
export function rewriteFile(file: string, content: Uint8Array): void {
  const before = fs.readFileSync(file);
  const staged = stageReplacement(file, fs.statSync(file), before, content);
  try {
    staged.commit();
  } catch (error) {
    try {
      if (!fs.readFileSync(file).equals(before) && !staged.isAtomic) staged.revert();
    } catch {
      throw new Error(`${messageOf(error)}. The old content of ${file} is in ${staged.backup}.`, { cause: error });
    }
    staged.discard();
    throw error;
  }
  staged.discard();
}
