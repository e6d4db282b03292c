import * as fs from 'node:fs';
import { statsOf } from '../observe.ts';
import { parentOf, toFsPath, withTrailingSlash } from '../paths.ts';
import { type FileState, type PathState, sharedInode } from '../state.ts';
import { PRIVATE_FILE, readContent, writeAll } from '../store/pack.ts';
import type { RestoreStep } from './plan.ts';

const OWNER_ALL = 0o700;
const TEMP_FILE_NAME = '.helve-undo-draft';

/** Applies the steps, and calls `onChange` for each changed path. Files are replaced atomically unless hard-linked. */
export function applySteps(prefix: string, steps: readonly RestoreStep[], onChange: (path: string) => void): void {
  const deepestFirst = steps.toReversed();
  fs.mkdirSync(prefix, { recursive: true });
  for (const { path, before } of steps) {
    if (before.kind === 'folder') fs.chmodSync(toFsPath(prefix + path), before.mode | OWNER_ALL);
  }
  // Remove paths first, because that frees disk space.
  for (const { path, before, after } of deepestFirst) {
    const changesKind = (before.kind === 'folder') !== (after.kind === 'folder');
    if (before.kind === 'absent' || (after.kind !== 'absent' && !changesKind)) continue;
    (before.kind === 'folder' ? fs.rmdirSync : fs.unlinkSync)(toFsPath(prefix + path));
    onChange(path);
  }
  for (const { path, before, after } of steps) {
    create(prefix + path, before, after);
    onChange(path);
  }
  // Set folder modes last, because a folder may have to end up read-only.
  for (const { path, after } of deepestFirst) {
    if (after.kind === 'folder') fs.chmodSync(toFsPath(prefix + path), after.mode);
  }
}

function create(path: string, now: PathState, target: PathState): void {
  if (target.kind === 'folder' && now.kind !== 'folder') {
    fs.mkdirSync(toFsPath(path), OWNER_ALL);
    inheritOwner(path, parentOf(path));
  } else if (target.kind === 'link') {
    replace(path, (tempFile) => fs.symlinkSync(toFsPath(target.target), toFsPath(tempFile)));
  } else if (target.kind === 'file') {
    restoreFile(path, now, target);
  }
}

function restoreFile(path: string, now: PathState, target: FileState): void {
  const isHardLinked = sharedInode(now, target) !== undefined;
  if (now.kind !== 'file' || now.hash !== target.hash) {
    if (isHardLinked) overwrite(path, target);
    else replace(path, (tempFile) => writeContent(tempFile, 'wx', target), target.mode);
  }
  fs.chmodSync(toFsPath(path), target.mode);
}

/** Writes in place, because a rename would break the hard link. The temporary copy only proves that there is space. */
function overwrite(path: string, target: FileState): void {
  withTempFile(path, (tempFile) => writeContent(tempFile, 'wx', target));
  fs.chmodSync(toFsPath(path), PRIVATE_FILE);
  writeContent(path, fs.constants.O_WRONLY | fs.constants.O_NOFOLLOW, target);
}

function replace(path: string, make: (tempFile: string) => void, mode?: number): void {
  withTempFile(path, (tempFile) => {
    make(tempFile);
    inheritOwner(tempFile, statsOf(path) === 'absent' ? parentOf(path) : path);
    if (mode !== undefined) fs.chmodSync(toFsPath(tempFile), mode);
    fs.renameSync(toFsPath(tempFile), toFsPath(path));
  });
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

function writeContent(path: string, flags: string | number, content: FileState): void {
  const descriptor = fs.openSync(toFsPath(path), flags, PRIVATE_FILE);
  try {
    let size = 0;
    for (const chunk of readContent(content)) {
      writeAll(descriptor, chunk, size);
      size += chunk.length;
    }
    fs.ftruncateSync(descriptor, size);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** When running as root, copies the owner so that restored files still belong to the user. Only root may do this. */
function inheritOwner(path: string, reference: string): void {
  const stats = process.getuid?.() === 0 && statsOf(reference);
  if (typeof stats === 'object' && (stats.uid !== 0 || stats.gid !== 0))
    fs.lchownSync(toFsPath(path), stats.uid, stats.gid);
}
