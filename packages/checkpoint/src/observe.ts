import { closeSync, constants, lstatSync, openSync, type Stats } from 'node:fs';
import { codeOf } from '@helve/system';
import { linkTarget, native } from './names.ts';
import { ABSENT, type State, unrecorded } from './state.ts';
import { type Chunks, type Content, chunksOf } from './store/pack.ts';

/** Takes a file's bytes, to store them or only to hash them. */
type Keep = (chunks: Chunks) => Content;

type FileFacts = Pick<Stats, 'mode' | 'size' | 'ino' | 'nlink'>;

const PERMISSION_BITS = 0o7777;
const MAY_BE_MISSING = { throwIfNoEntry: false } as const;
/** Whatever has taken the file's place since it was looked at, opening it neither leaves the path nor waits. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export const isMissing = (error: unknown): boolean => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';

/** Never follows a link at the end of the path. */
export function statsOf(path: string): Stats | 'absent' | 'unreadable' {
  try {
    return lstatSync(native(path), MAY_BE_MISSING) ?? 'absent';
  } catch (error) {
    return isMissing(error) ? 'absent' : 'unreadable';
  }
}

export function observe(path: string, maxBytes: number, keep: Keep): State {
  const stats = statsOf(path);
  if (typeof stats === 'string') return stats === 'absent' ? ABSENT : unrecorded(stats);
  if (!stats.isFile()) return observeOther(path, stats);
  return stats.size > maxBytes ? unrecorded('large') : observeFile(path, stats, keep);
}

/** Anything but a regular file. */
export function observeOther(path: string, stats: Stats): State {
  if (stats.isDirectory()) return { kind: 'folder', mode: stats.mode & PERMISSION_BITS };
  if (!stats.isSymbolicLink()) return unrecorded('special');
  try {
    return { kind: 'link', target: linkTarget(path) };
  } catch {
    return unrecorded('unreadable');
  }
}

export function observeFile(path: string, facts: FileFacts, keep: Keep): State {
  let descriptor: number;
  try {
    descriptor = openSync(native(path), READ_FLAGS);
  } catch (error) {
    return isMissing(error) ? ABSENT : unrecorded('unreadable');
  }
  try {
    const { hash, size, pack, offset } = keep(chunksOf(descriptor, 0, facts.size));
    const inode = facts.nlink > 1 ? facts.ino : undefined;
    return { kind: 'file', mode: facts.mode & PERMISSION_BITS, inode, hash, size, pack, offset };
  } finally {
    closeSync(descriptor);
  }
}
