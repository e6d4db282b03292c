// The two ways to give one file new bytes without ever being left with neither the old nor the new.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { attempt, codeOf } from '@helve/system';

/** A write whose slow and risky part is done, while the file itself is still untouched. */
export interface Staged {
  /** An overwrite can still fail halfway. A rename cannot. */
  isAtomic: boolean;
  /** Where the old content is kept during an overwrite. */
  backup?: string;
  commit(): void;
  /** Puts the old state back, after a commit that succeeded or failed. */
  revert(): void;
  /** Removes what staging left on the disk. */
  discard(): void;
}

/** The folder takes no new file, or the new file cannot get the old one's owner. */
const NEEDS_OVERWRITE = new Set(['EACCES', 'EPERM', 'EROFS', 'EINVAL']);

export function stageNew(path: string, after: Buffer): Staged {
  const folder = dirname(path);
  const created: string[] = [];
  for (let each = folder; !fs.existsSync(each); each = dirname(each)) created.push(each);
  const temporary = temporaryName(folder, 'tmp');
  const discard = (): void => {
    remove(temporary);
    // Only an empty folder can be removed, so those that now hold the file stay.
    for (const each of created) attempt(() => fs.rmdirSync(each));
  };
  try {
    fs.mkdirSync(folder, { recursive: true });
    writeNewFile(temporary, after, 0o666);
  } catch (error) {
    discard();
    throw error;
  }
  return { isAtomic: true, commit: () => fs.renameSync(temporary, path), revert: () => fs.unlinkSync(path), discard };
}

export function stageReplacement(path: string, stats: fs.Stats, before: Buffer, after: Buffer): Staged {
  // A rename would part a file from its hard links, and cannot replace one that is mounted by itself.
  if (stats.nlink > 1 || isMountPoint(path, stats)) return stageOverwrite(path, before, after);
  const temporary = temporaryName(dirname(path), 'tmp');
  const prepare = (content: Buffer): void => writeNewFile(temporary, content, 0o600, stats);
  const commit = (): void => fs.renameSync(temporary, path);
  try {
    prepare(after);
  } catch (error) {
    if (NEEDS_OVERWRITE.has(codeOf(error) ?? '')) return stageOverwrite(path, before, after);
    throw error;
  }
  const revert = (): void => {
    prepare(before);
    commit();
  };
  return { isAtomic: true, commit, revert, discard: () => remove(temporary) };
}

/** Keeps the file itself. If the process dies halfway, the old content is in the backup. */
function stageOverwrite(path: string, before: Buffer, after: Buffer): Staged {
  const keepIn = (folder: string): string => {
    const name = temporaryName(folder, `${basename(path).slice(-40)}.bak`);
    writeNewFile(name, before, 0o600);
    return name;
  };
  let backup: string;
  try {
    backup = keepIn(dirname(path));
  } catch (error) {
    if (!NEEDS_OVERWRITE.has(codeOf(error) ?? '')) throw error;
    backup = keepIn(tmpdir());
  }
  return {
    isAtomic: false,
    backup,
    commit: () => overwrite(path, after),
    revert: () => overwrite(path, before),
    discard: () => remove(backup),
  };
}

function overwrite(path: string, content: Buffer): void {
  const descriptor = fs.openSync(path, fs.constants.O_WRONLY | fs.constants.O_NOFOLLOW);
  try {
    const { size, mode } = fs.fstatSync(descriptor);
    // The part that needs new space goes first, so a full disk stops the write before an old byte is touched.
    writeAt(descriptor, content.subarray(size), size);
    writeAt(descriptor, content.subarray(0, size), 0);
    fs.ftruncateSync(descriptor, content.length);
    // Writing clears the set-user and set-group bits, and only the owner can set them again.
    if (mode & 0o6000) attempt(() => fs.fchmodSync(descriptor, mode & 0o7777));
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** On the disk when it returns, with the owner and mode of `like`. On failure nothing is left. */
function writeNewFile(path: string, content: Buffer, mode: number, like?: fs.Stats): void {
  const descriptor = fs.openSync(path, 'wx', mode);
  try {
    writeAt(descriptor, content, 0);
    if (like) {
      const { uid, gid } = fs.fstatSync(descriptor);
      if (uid !== like.uid || gid !== like.gid) fs.fchownSync(descriptor, like.uid, like.gid);
      fs.fchmodSync(descriptor, like.mode & 0o7777);
    }
    fs.fsyncSync(descriptor);
  } catch (error) {
    remove(path);
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

function writeAt(descriptor: number, content: Buffer, offset: number): void {
  for (let done = 0; done < content.length; ) {
    done += fs.writeSync(descriptor, content, done, content.length - done, offset + done);
  }
}

/** On an overlay, a file's device can differ from its folder's too, so the mount table has the last word. */
function isMountPoint(path: string, stats: fs.Stats): boolean {
  if (process.platform !== 'linux' || stats.dev === fs.statSync(dirname(path)).dev) return false;
  return fs.readFileSync('/proc/self/mounts', 'utf8').includes(` ${path.replaceAll(' ', '\\040')} `);
}

const temporaryName = (folder: string, suffix: string): string =>
  join(folder, `.helve-${Math.random().toString(36).slice(2, 10)}.${suffix}`);

/** Each caller is tidying up, and has a result or a better error to report. */
const remove = (path: string): void => attempt(() => fs.unlinkSync(path));
