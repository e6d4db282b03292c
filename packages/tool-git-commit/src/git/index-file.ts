import { setTimeout as sleep } from 'node:timers/promises';
import { ToolError } from '@helve/core';
import { LOCK_WAIT_MS } from '../constants.ts';
import type { Git } from './git.ts';
import { narrowTo, type RawPath } from './paths.ts';

/** What a tree or the index holds at a path. Where it holds nothing, both fields are zeros. */
export interface Version {
  mode: string;
  id: string;
}

export interface StatusEntry {
  path: RawPath;
  inHead: Version;
  inIndex: Version;
  isStaged: boolean;
  /** How the working tree differs from the index. `intended` is a file marked by `git add -N`. */
  onDisk: 'same' | 'modified' | 'deleted' | 'intended';
}

interface Status {
  tracked: StatusEntry[];
  conflicted: RawPath[];
}

const ON_DISK: Record<string, StatusEntry['onDisk']> = { '.': 'same', D: 'deleted', A: 'intended' };

/** Every tracked path that differs between HEAD, the index and the working tree. */
export async function readStatus(git: Git): Promise<Status> {
  const flags = ['--porcelain=v2', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=dirty'];
  const status: Status = { tracked: [], conflicted: [] };
  for (const record of await git.records(['status', ...flags])) {
    const [kind, code = '', , headMode = '', indexMode = '', , headId = '', indexId = '', ...rest] = record.split(' ');
    if (kind === 'u') status.conflicted.push(rest.slice(2).join(' '));
    if (kind !== '1') continue;
    status.tracked.push({
      path: rest.join(' '),
      inHead: { mode: headMode, id: headId },
      inIndex: { mode: indexMode, id: indexId },
      isStaged: code.charAt(0) !== '.',
      onDisk: ON_DISK[code.charAt(1)] ?? 'modified',
    });
  }
  return status;
}

/** Untracked files that are not ignored: those under `paths`, and perhaps others. A repository ends in a slash. */
export const listUntracked = (git: Git, paths: readonly RawPath[]): Promise<RawPath[]> =>
  git.records(['ls-files', '-z', '--others', '--exclude-standard', ...narrowTo(paths)]);

/** Sets entries of the index, without a look at the working tree. */
export const setEntries = (git: Git, entries: readonly (Version & { path: RawPath })[]): Promise<void> =>
  git.feed(
    ['update-index', '-z', '--index-info'],
    entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`),
  );

const RETRY_MS = 100;

/** Waits for whoever holds `index.lock`. */
export const waitForLock = (git: Git, gitDir: string): Promise<void> =>
  whileLocked(gitDir, LOCK_WAIT_MS.beforeCommit, (lock) => git.sees(lock));

/** Tries again if the lock is in the way. A look beforehand would not do: an editor takes it on seeing a new commit. */
export const writeIndex = (gitDir: string, write: () => Promise<void>): Promise<void> =>
  whileLocked(gitDir, LOCK_WAIT_MS.afterCommit, async () => {
    try {
      await write();
      return false;
    } catch (error) {
      if (String(error).includes("index.lock': File exists")) return true;
      throw error;
    }
  });

/** The lock is someone else's, so it is never removed. */
async function whileLocked(
  gitDir: string,
  waitMs: number,
  meetsLock: (lock: string) => Promise<boolean>,
): Promise<void> {
  const lock = `${gitDir}/index.lock`;
  const deadline = performance.now() + waitMs;
  while (await meetsLock(lock)) {
    if (performance.now() > deadline) {
      throw new ToolError(
        `Another git process holds ${lock}. Wait for it to end. Do not delete the lock: if it stays, tell the user.`,
      );
    }
    await sleep(RETRY_MS);
  }
}
