import { setTimeout as sleep } from 'node:timers/promises';
import { ToolError } from '@helve/core';
import { LOCK_WAIT_MS } from '../constants.ts';
import type { Git } from './git.ts';
import { pathspecArguments, type RawPath } from './paths.ts';

/** The entry at a path in a tree or the index. Both fields are all zeros if there is no entry. */
export interface BlobVersion {
  mode: string;
  id: string;
}

export type IndexEntry = BlobVersion & { path: RawPath };

export const isSameVersion = (a: BlobVersion, b: BlobVersion): boolean => a.mode === b.mode && a.id === b.id;

export interface StatusEntry {
  path: RawPath;
  inHead: BlobVersion;
  inIndex: BlobVersion;
  isStaged: boolean;
  /** How the working tree differs from the index. `intended` is a file marked by `git add -N`. */
  onDisk: 'same' | 'modified' | 'deleted' | 'intended';
}

interface GitStatus {
  tracked: StatusEntry[];
  conflicted: RawPath[];
}

const ON_DISK: Record<string, StatusEntry['onDisk']> = { '.': 'same', D: 'deleted', A: 'intended' };

/** Every tracked path that differs between HEAD, the index and the working tree. */
export async function readStatus(git: Git): Promise<GitStatus> {
  const flags = ['--porcelain=v2', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=dirty'];
  const status: GitStatus = { tracked: [], conflicted: [] };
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

/** Lists the untracked, unignored files under `paths`, and possibly others. A nested repository ends with a slash. */
export const listUntracked = (git: Git, paths: readonly RawPath[]): Promise<RawPath[]> =>
  git.records(['ls-files', '-z', '--others', '--exclude-standard', ...pathspecArguments(paths)]);

/** The record that `git update-index --index-info` takes. */
export const indexInfoOf = ({ mode, id, path }: IndexEntry): string => `${mode} ${id}\t${path}`;

/** Sets index entries without reading the working tree. */
export const setEntries = (git: Git, entries: readonly IndexEntry[]): Promise<void> =>
  git.sendRecords(['update-index', '-z', '--index-info'], entries.map(indexInfoOf));

const RETRY_MS = 100;

/** Waits until no other process holds `index.lock`. */
export const waitForLock = (git: Git, gitDir: string): Promise<void> =>
  retryWhileLocked(gitDir, LOCK_WAIT_MS.beforeCommit, (lock) => git.fileExists(lock));

/** Retries while the index is locked. Checking first is not enough: an editor takes the lock when it sees a new commit. */
export const writeIndex = (gitDir: string, write: () => Promise<void>): Promise<void> =>
  retryWhileLocked(gitDir, LOCK_WAIT_MS.afterCommit, async () => {
    try {
      await write();
      return false;
    } catch (error) {
      if (String(error).includes("index.lock': File exists")) return true;
      throw error;
    }
  });

/** The lock belongs to another process, so it is never removed. */
async function retryWhileLocked(
  gitDir: string,
  waitMs: number,
  isBlockedByLock: (lock: string) => Promise<boolean>,
): Promise<void> {
  const lock = `${gitDir}/index.lock`;
  const deadline = performance.now() + waitMs;
  while (await isBlockedByLock(lock)) {
    if (performance.now() > deadline) {
      throw new ToolError(
        `Another git process holds ${lock}. Wait for it to end. Do not delete the lock: if it stays, tell the user.`,
      );
    }
    await sleep(RETRY_MS);
  }
}
