import { closeSync, constants, lstatSync, openSync, type Stats } from 'node:fs';
import { codeOf } from '@helve/system';
import { linkTarget, toFsPath } from './paths.ts';
import { ABSENT, type PathState, unrecorded } from './state.ts';
import { type Chunks, chunksOf, type Pack, type StoredContent } from './store/pack.ts';

/** Consumes a file's bytes, either to store them or only to hash them. */
type ContentSink = (chunks: Chunks) => StoredContent;

export type FileFacts = Pick<Stats, 'mode' | 'nlink' | 'gid'>;
type FileStats = FileFacts & Pick<Stats, 'size' | 'ino'>;

const OWN_GROUP = process.getgid?.();
const PERMISSION_BITS = 0o7777;
const MAY_BE_MISSING = { throwIfNoEntry: false } as const;
/** If the file was replaced since `lstat`, opening it must not follow a link or block on a pipe. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export const isMissing = (error: unknown): boolean => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';

/** Calls `lstat`, so a link at the end of the path is not followed. */
export function statsOf(path: string): Stats | 'absent' | 'unreadable' {
  try {
    return lstatSync(toFsPath(path), MAY_BE_MISSING) ?? 'absent';
  } catch (error) {
    return isMissing(error) ? 'absent' : 'unreadable';
  }
}

export function readState(path: string, maxBytes: number, keep: ContentSink): PathState {
  const stats = statsOf(path);
  if (typeof stats === 'string') return stats === 'absent' ? ABSENT : unrecorded(stats);
  if (!stats.isFile()) return readNonFileState(path, stats);
  return stats.size > maxBytes ? unrecorded('large') : readFileState(path, stats, keep);
}

/** Reads the state of anything except a regular file. */
export function readNonFileState(path: string, stats: Stats): PathState {
  if (stats.isDirectory()) return { kind: 'folder', mode: stats.mode & PERMISSION_BITS };
  if (!stats.isSymbolicLink()) return unrecorded('special');
  try {
    return { kind: 'link', target: linkTarget(path) };
  } catch {
    return unrecorded('unreadable');
  }
}

/** Copies a regular file into the pack, unless its content is still that of the `old` state. */
export function saveFile(pack: Pack, path: string, stats: FileStats, old: PathState | undefined): PathState {
  const find = (hash: string): StoredContent | undefined =>
    old?.kind === 'file' && old.hash === hash ? old : undefined;
  return readFileState(path, stats, (chunks) => pack.add(chunks, find));
}

function readFileState(path: string, stats: FileStats, keep: ContentSink): PathState {
  let descriptor: number;
  try {
    descriptor = openSync(toFsPath(path), READ_FLAGS);
  } catch (error) {
    return isMissing(error) ? ABSENT : unrecorded('unreadable');
  }
  try {
    const { hash, size, pack, offset, bytes } = keep(chunksOf(descriptor, 0, stats.size));
    const inode = stats.nlink > 1 ? stats.ino : undefined;
    const gid = stats.gid === OWN_GROUP ? undefined : stats.gid;
    const state = { kind: 'file', mode: stats.mode & PERMISSION_BITS, inode, gid, hash, size, pack, offset } as const;
    return bytes ? { ...state, bytes } : state;
  } finally {
    closeSync(descriptor);
  }
}
