import * as fs from 'node:fs';
import { attempt, rewriteFile } from '@helve/system';
import { inheritOwner } from '../inherit-owner.ts';
import { MB } from '../limits.ts';
import { readState, statsOf } from '../observe.ts';
import { createPacer } from '../pacer.ts';
import { parentOf, toFsPath, withTrailingSlash } from '../paths.ts';
import { type FileState, type PathState, sharedInode } from '../state.ts';
import { hashOnly, readBytes, writeContent } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import type { RestoreStep } from './plan.ts';

const OWNER_ALL = 0o700;
const OWNER_READ_WRITE = 0o600;
/** `rewriteFile` holds both versions of a file in memory. */
const MAX_BYTES_IN_MEMORY = 16 * MB;
const TEMP_FILE_NAME = '.helve-undo-draft';

/** Applies the steps, and calls `onChange` for each changed path. */
export async function applySteps(
  store: Store,
  steps: readonly RestoreStep[],
  onChange: (path: string) => void,
): Promise<void> {
  const pace = createPacer();
  const deepestFirst = steps.toReversed();
  fs.mkdirSync(store.workspace, { recursive: true });
  for (const { path, before } of steps) {
    if (before.kind === 'folder') fs.chmodSync(toFsPath(store.absolute(path)), before.mode | OWNER_ALL);
  }
  // Remove paths first, because that frees disk space.
  for (const { path, before, after } of deepestFirst) {
    const changesKind = (before.kind === 'folder') !== (after.kind === 'folder');
    if (before.kind === 'absent' || (after.kind !== 'absent' && !changesKind)) continue;
    requireUnchanged(store.absolute(path), before);
    (before.kind === 'folder' ? fs.rmdirSync : fs.unlinkSync)(toFsPath(store.absolute(path)));
    onChange(path);
    await pace();
  }
  for (const { path, before, after } of steps) {
    if (after.kind !== 'absent') requireUnchanged(store.absolute(path), before);
    create(store.absolute(path), before, after);
    onChange(path);
    await pace();
  }
  // Set folder modes last, because a folder may have to end up read-only.
  for (const { path, after } of deepestFirst) {
    if (after.kind === 'folder') fs.chmodSync(toFsPath(store.absolute(path)), after.mode);
  }
}

/** Restoring many files takes seconds, and a version that is saved in that time is not in the history. */
function requireUnchanged(path: string, saved: PathState): void {
  // A hard link changes when another of its names is restored.
  if (saved.kind !== 'absent' && (saved.kind !== 'file' || saved.inode !== undefined)) return;
  const now = readState(path, Number.POSITIVE_INFINITY, hashOnly);
  if (now.kind === 'file' && (saved.kind === 'absent' || now.hash !== saved.hash))
    throw new Error(`${path} has just been changed.`);
}

function create(path: string, now: PathState, target: PathState): void {
  if (target.kind === 'folder' && now.kind !== 'folder') {
    fs.mkdirSync(toFsPath(path), OWNER_ALL);
    inheritOwner(path);
  } else if (target.kind === 'link') {
    replace(path, (tempFile) => fs.symlinkSync(toFsPath(target.target), toFsPath(tempFile)));
  } else if (target.kind === 'file') {
    restoreFile(path, now, target);
  }
}

function restoreFile(path: string, now: PathState, target: FileState): void {
  // Writing to a hard link that a command made would change the file that it was linked to as well.
  if (now.kind !== 'file' || (now.inode !== undefined && sharedInode(now, target) === undefined)) {
    replace(path, (tempFile) => writeContent(toFsPath(tempFile), 'wx', target), target);
    return;
  }
  // Only the owner may change the mode, so it is left alone if possible.
  const modeToWrite = now.hash === target.hash ? now.mode : target.mode | OWNER_READ_WRITE;
  if (modeToWrite !== now.mode) attempt(() => fs.chmodSync(toFsPath(path), modeToWrite));
  if (now.hash !== target.hash) rewrite(path, now, target);
  if (now.gid !== target.gid) setGroup(path, target.gid ?? process.getgid?.());
  if (target.mode !== now.mode || target.mode !== modeToWrite) fs.chmodSync(toFsPath(path), target.mode);
}

/** Keeps the file's owner, links and attributes. Writing in place is safe here, as the history has both versions. */
function rewrite(path: string, now: FileState, target: FileState): void {
  if (path.isWellFormed() && Math.max(now.size, target.size) <= MAX_BYTES_IN_MEMORY)
    rewriteFile(path, readBytes(target));
  else writeContent(toFsPath(path), fs.constants.O_WRONLY | fs.constants.O_NOFOLLOW, target);
}

function replace(path: string, make: (tempFile: string) => void, file?: FileState): void {
  withTempFile(path, (tempFile) => {
    make(tempFile);
    inheritOwner(tempFile, statsOf(path) === 'absent' ? parentOf(path) : path);
    setGroup(tempFile, file?.gid);
    if (file) fs.chmodSync(toFsPath(tempFile), file.mode);
    fs.renameSync(toFsPath(tempFile), toFsPath(path));
  });
}

/** It fails if the user has left the group, which must not keep the content from being restored. */
function setGroup(path: string, gid: number | undefined): void {
  if (gid !== undefined) attempt(() => fs.chownSync(toFsPath(path), fs.lstatSync(toFsPath(path)).uid, gid));
}

function withTempFile(path: string, use: (tempFile: string) => void): void {
  const tempFile = withTrailingSlash(parentOf(path)) + TEMP_FILE_NAME;
  const clear = (): void => {
    if (statsOf(tempFile) !== 'absent') fs.unlinkSync(toFsPath(tempFile));
  };
  clear();
  try {
    use(tempFile);
  } finally {
    clear();
  }
}
