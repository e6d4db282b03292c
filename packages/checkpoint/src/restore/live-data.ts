// Decides which changes an undo leaves alone, because a running program or the user may own the file's current state.
import { readlinkSync } from 'node:fs';
import { attempt } from '@helve/system';
import { statsOf } from '../observe.ts';
import { listOrEmpty } from '../store/disk.ts';
import type { Store } from '../store/store.ts';

const SIDECARS = ['-wal', '-shm', '-journal'];

/** A SQLite database and its sidecar files, given the path of any one of them. */
function databaseFiles(path: string): string[] {
  const suffix = SIDECARS.find((each) => path.endsWith(each));
  const main = suffix ? path.slice(0, -suffix.length) : path;
  return [main, ...SIDECARS.map((each) => main + each)];
}

/** The regular files that the processes which this user can inspect have open. It is empty without /proc. */
function openFiles(): Set<string> {
  const folders = listOrEmpty('/proc').flatMap((name) => (/^\d+$/.test(name) ? `/proc/${name}/fd` : []));
  return new Set(
    folders.flatMap((folder) =>
      (attempt(() => listOrEmpty(folder)) ?? []).flatMap(
        (name) => attempt(() => readlinkSync(`${folder}/${name}`)) ?? [],
      ),
    ),
  );
}

export interface LiveDataInput {
  /** The files that would be written or removed, and whether each is ignored by git. */
  files: ReadonlyMap<string, boolean>;
  /** The paths that are already known to be left as they are. */
  skipped: ReadonlyMap<string, string>;
  /** A file that is newer than this has changed since. */
  recordedAt: number;
}

/** The further files to leave, each with the reason. A database's files are restored together or not at all. */
export function findLiveFiles(store: Store, { files, skipped, recordedAt }: LiveDataInput): Map<string, string> {
  const live = new Map<string, string>();
  let open: Set<string> | undefined;
  const isOpen = (path: string): boolean => {
    open ??= openFiles();
    return open.has(store.absolute(path));
  };
  const changedAt = (path: string): number => {
    const stats = statsOf(store.absolute(path));
    return typeof stats === 'string' ? 0 : stats.ctimeMs;
  };

  for (const [path, isIgnored] of files) {
    const others = databaseFiles(path).filter(
      (other) => other !== path && (files.has(other) || skipped.has(other) || changedAt(other) > 0),
    );
    if (!isIgnored && others.length === 0) continue;
    const blocker = others.find(
      (other) => skipped.has(other) || isOpen(other) || (!files.has(other) && changedAt(other) > recordedAt),
    );
    if (isOpen(path)) live.set(path, 'a running program has it open');
    else if (blocker) live.set(path, 'another file of the same database is in use or cannot be restored');
  }
  return live;
}
