// Writes a file in two phases, so that a crash or a full disk never loses both the old and the new content.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname } from 'node:path';
import { attempt, codeOf } from './errors.ts';
import { haveSameAttributes } from './extended-attributes.ts';
import { newTemporaryPath, removeTemporaryFile } from './temporary-files.ts';

/** A write whose data is on the disk, but which has not yet changed the target file. */
export interface StagedWrite {
  /** An overwrite can still fail halfway. A rename cannot. */
  isAtomic: boolean;
  /** Where the old content is kept during an overwrite. */
  backup?: string;
  commit(): void;
  /** Restores the old state, after a commit that succeeded or failed. */
  revert(): void;
  /** Removes the temporary files. Call it last, whether or not the write was committed. */
  discard(): void;
}

/** These errors mean that the folder allows no new file, or that a new file cannot be given the old one's owner or attributes. */
const NEEDS_OVERWRITE = new Set(['EACCES', 'EPERM', 'EROFS', 'EINVAL', 'ENOTSUP']);

/** Stages a new file and any missing folders. The commit replaces whatever is at `path`. */
export function stageCreation(path: string, after: Uint8Array, { mode = 0o666, folderMode = 0o777 } = {}): StagedWrite {
  const folder = dirname(path);
  const created: string[] = [];
  for (let each = folder; !fs.existsSync(each); each = dirname(each)) created.push(each);
  const temporary = newTemporaryPath(folder);
  const discard = (): void => {
    removeTemporaryFile(temporary);
    // Only an empty folder can be removed, so the folders of a committed file remain.
    for (const each of created) attempt(() => fs.rmdirSync(each));
  };
  try {
    fs.mkdirSync(folder, { recursive: true, mode: folderMode });
    writeNewFile(temporary, after, mode);
  } catch (error) {
    discard();
    throw error;
  }
  return { isAtomic: true, commit: () => fs.renameSync(temporary, path), revert: () => fs.unlinkSync(path), discard };
}

/** Stages new content for an existing file. Its owner, group, mode, ACL, extended attributes and hard links are preserved. */
export function stageReplacement(path: string, stats: fs.Stats, before: Uint8Array, after: Uint8Array): StagedWrite {
  // A rename would detach a file from its hard links, and cannot replace a file that is a mount point.
  if (stats.nlink > 1 || isMountPoint(path)) return stageOverwrite(path, before, after);
  const temporary = newTemporaryPath(dirname(path));
  const prepare = (content: Uint8Array): void => writeNewFile(temporary, content, 0o600, { path, stats });
  const commit = (): void => fs.renameSync(temporary, path);
  try {
    prepare(after);
  } catch (error) {
    removeTemporaryFile(temporary);
    if (NEEDS_OVERWRITE.has(codeOf(error) ?? '')) return stageOverwrite(path, before, after);
    throw error;
  }
  const revert = (): void => {
    prepare(before);
    commit();
  };
  return { isAtomic: true, commit, revert, discard: () => removeTemporaryFile(temporary) };
}

/** Writes in place. If the process dies halfway, the old content is in the backup. */
function stageOverwrite(path: string, before: Uint8Array, after: Uint8Array): StagedWrite {
  const backUpIn = (folder: string): string => {
    const name = newTemporaryPath(folder, `${basename(path).slice(-40)}.bak`);
    writeNewFile(name, before, 0o600);
    return name;
  };
  let backup: string;
  try {
    backup = backUpIn(dirname(path));
  } catch (error) {
    if (!NEEDS_OVERWRITE.has(codeOf(error) ?? '')) throw error;
    backup = backUpIn(tmpdir());
  }
  return {
    isAtomic: false,
    backup,
    commit: () => overwrite(path, after),
    revert: () => overwrite(path, before),
    discard: () => removeTemporaryFile(backup),
  };
}

function overwrite(path: string, content: Uint8Array): void {
  const descriptor = fs.openSync(path, fs.constants.O_WRONLY | fs.constants.O_NOFOLLOW);
  try {
    const { size, mode } = fs.fstatSync(descriptor);
    // The part that needs new space is written first, so a full disk stops the write before any old byte changes.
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

/** Writes and syncs a file, with the owner and mode of `original` if given. On failure it removes the file. */
function writeNewFile(
  path: string,
  content: Uint8Array,
  mode: number,
  original?: { path: string; stats: fs.Stats },
): void {
  const descriptor = fs.openSync(path, 'wx', mode);
  try {
    // A rename would drop the original's ACL, or give it the folder's default one.
    if (original && !haveSameAttributes(original.path, path)) {
      throw Object.assign(new Error('its extended attributes would be lost'), { code: 'ENOTSUP' });
    }
    writeAt(descriptor, content, 0);
    if (original) {
      const { stats } = original;
      const { uid, gid } = fs.fstatSync(descriptor);
      if (uid !== stats.uid || gid !== stats.gid) fs.fchownSync(descriptor, stats.uid, stats.gid);
      fs.fchmodSync(descriptor, stats.mode & 0o7777);
    }
    fs.fsyncSync(descriptor);
  } catch (error) {
    removeTemporaryFile(path);
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

function writeAt(descriptor: number, content: Uint8Array, offset: number): void {
  for (let done = 0; done < content.length; ) {
    done += fs.writeSync(descriptor, content, done, content.length - done, offset + done);
  }
}

/** Only the mount table can tell: a file that is bound from the same file system has its folder's device number. */
function isMountPoint(path: string): boolean {
  if (process.platform !== 'linux') return false;
  const escaped = path.replace(
    /[ \t\n\\]/g,
    (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return attempt(() => fs.readFileSync('/proc/self/mounts', 'utf8').includes(` ${escaped} `)) ?? false;
}
