// Objects are copied, because a script that writes one in place would change a hard link too. Only those that are too large
// to copy are linked, which still protects them from being removed or replaced.
import { createHash } from 'node:crypto';
import { linkSync, mkdirSync, type Stats, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt } from '@helve/system';
import { toFsPath } from '../paths.ts';
import { type FileState, type PathState, unrecorded } from '../state.ts';
import { PRIVATE_FOLDER, sizeOf } from '../store/disk.ts';
import { readBytes } from '../store/pack.ts';
import type { GitState } from './change.ts';
import { hashIndexEntries, OBJECT_FORMATS } from './index-entries.ts';

/** A linked file is not read, so its `hash` is this prefix with its inode and size. The link has the same name. */
const LINK_PREFIX = 'link.';

type LinkedState = FileState & { hash: `${typeof LINK_PREFIX}${string}` };

export const linkName = ({ ino, size }: Stats): string => `${LINK_PREFIX}${ino}.${size}`;

export const isLinked = (state: PathState): state is LinkedState =>
  state.kind === 'file' && state.hash.startsWith(LINK_PREFIX);

/** Undefined if the folder is on another file system. */
export function linkFile(path: string, stats: Stats, folder: string): FileState | undefined {
  const hash = linkName(stats);
  const pack = join(folder, hash);
  attempt(() => linkSync(toFsPath(path), pack));
  const state = { kind: 'file', mode: stats.mode & 0o7777, hash, size: stats.size, pack, offset: 0 } as const;
  return sizeOf(pack) > 0 ? state : undefined;
}

/** Links a linked file into another folder as well. */
export function relink(state: FileState, folder: string): PathState {
  mkdirSync(folder, PRIVATE_FOLDER);
  const stats = statSync(state.pack, { throwIfNoEntry: false });
  const isIntact = stats && linkName(stats) === basename(state.pack);
  return (isIntact && linkFile(state.pack, stats, folder) && state) || unrecorded('damaged');
}

export const textOf = (state: PathState | undefined): string | undefined =>
  state?.kind === 'file' ? attempt(() => readBytes(state).toString()) : undefined;

export const withIndexEntries = (state: PathState): GitState =>
  state.kind === 'file' ? { ...state, entries: attempt(() => hashIndexEntries(readBytes(state))) } : state;

/** A loose object is compressed, and the files of a pack end in a checksum. Other kinds cannot be checked. */
export function isCorruptObject(path: string, bytes: Buffer): boolean {
  if (/^objects\/..\//.test(path)) return !attempt(() => process.getBuiltinModule('node:zlib').inflateSync(bytes));
  const isIntact = OBJECT_FORMATS.some(([algorithm, size]) =>
    createHash(algorithm).update(bytes.subarray(0, -size)).digest().equals(bytes.subarray(-size)),
  );
  return /\.(pack|idx|rev|bitmap|mtimes)$/.test(path) && !isIntact;
}

export const isCorruptCopy = (path: string, state: PathState): boolean =>
  state.kind === 'file' && !isLinked(state) && isCorruptObject(path, readBytes(state));
