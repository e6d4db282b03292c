import { lchownSync } from 'node:fs';
import { statsOf } from './observe.ts';
import { parentOf, toFsPath } from './paths.ts';

/**
 * What root restores gets the owner of the reference, so that it still belongs to the user. Git also refuses a
 * repository that belongs to someone else.
 */
export function inheritOwner(path: string, reference = parentOf(path)): void {
  const stats = process.getuid?.() === 0 && statsOf(reference);
  if (typeof stats === 'object' && (stats.uid !== 0 || stats.gid !== 0))
    lchownSync(toFsPath(path), stats.uid, stats.gid);
}
