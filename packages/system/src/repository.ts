import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { attempt } from './errors.ts';

export interface Repository {
  /** The top folder of the working tree. */
  top: string;
  /** Holds this working tree's index. */
  gitDir: string;
  /** Holds the objects, hooks, config and `info/exclude`. It differs from `gitDir` in a linked worktree. */
  commonDir: string;
}

const MAX_POINTER_BYTES = 8192;

/** The innermost repository that contains an absolute path. It starts no process. */
export function findRepository(folder: string): Repository | undefined {
  const top = findRepositoryTop(folder);
  return top === undefined ? undefined : repositoryAt(top);
}

/** The nearest folder, at or above this one, that has a `.git` entry. */
export function findRepositoryTop(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return folder === dirname(folder) ? undefined : findRepositoryTop(dirname(folder));
}

/**
 * The repository whose `.git` entry is in this very folder. The entry can be a folder, a link, or a file that names
 * a folder, as in a submodule or a linked worktree. It can point anywhere, so do not grant access on its word alone.
 */
export function repositoryAt(top: string): Repository | undefined {
  const entry = join(top, '.git');
  const stats = attempt(() => lstatSync(entry, { throwIfNoEntry: false }));
  if (!stats) return undefined;
  if (stats.isDirectory()) return { top, gitDir: entry, commonDir: entry };

  const pointer = readPointer(entry) ?? entry;
  const path = isAbsolute(pointer) ? pointer : `${top}/${pointer}`;
  const gitDir = attempt(() => realpathSync.native(path)) ?? path;
  // Git always creates a linked worktree's folder at COMMON/worktrees/NAME.
  const isLinked = basename(dirname(gitDir)) === 'worktrees' && existsSync(join(gitDir, 'commondir'));
  return { top, gitDir, commonDir: isLinked ? dirname(dirname(gitDir)) : gitDir };
}

/** Only a regular file is read, because reading a pipe would block. */
function readPointer(file: string): string | undefined {
  return attempt(() => {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_POINTER_BYTES) return undefined;
    return /^gitdir: (.+)/.exec(readFileSync(file, 'utf8'))?.[1];
  });
}
