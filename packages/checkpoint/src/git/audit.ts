import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { attempt } from '@helve/system';
import { statsOf } from '../observe.ts';
import { toFsPath } from '../paths.ts';
import { ABSENT, type FileState } from '../state.ts';
import { listOrEmpty, modifiedAt } from '../store/disk.ts';
import type { Store } from '../store/store.ts';
import { hasStamp } from '../tree/stamp.ts';
import { type GitChange, roleOf } from './change.ts';
import { isCorruptCopy, isCorruptObject, isLinked, textOf } from './contents.ts';
import { GitMirror } from './mirror.ts';
import { isValidRef, PACKED_REFS, readText, refState } from './refs.ts';

/**
 * Finds the objects and refs that were overwritten in place, which the scans around a command can miss in a large
 * repository. Damage from before the last turn ended is added to that turn. Later damage is undone by itself.
 * The mirrors are only read, so they may belong to running agents.
 */
export function recordOverlookedDamage(store: Store): void {
  const found = new Map<string, GitChange>();
  let earliest = Number.POSITIVE_INFINITY;
  for (const name of listOrEmpty(store.mirrors)) {
    for (const { gitDir, path, state, stamp } of new GitMirror(store, join(store.mirrors, name)).files()) {
      const file = `${gitDir}/${path}`;
      const stats = statsOf(file);
      if (typeof stats === 'string' || !stats.isFile() || hasStamp(stamp, stats)) continue;
      const damage = attempt(() => damageTo(file, path, state));
      if (!damage) continue;
      found.set(file, { ...damage, gitDir: relative(store.workspace, gitDir), path, isDamage: true });
      earliest = Math.min(earliest, stats.ctimeMs);
    }
  }
  if (found.size === 0) return;
  const last = store.history.timeline().next('undo');
  const entry =
    last && earliest <= modifiedAt(last.log)
      ? last
      : store.history.create({ kind: 'turn', label: "Damage to git's files" });
  // An undo that was refused has recorded the damage already.
  for (const { gitDir, path, isDamage } of entry.gitChanges())
    if (isDamage) found.delete(join(store.workspace, gitDir, path));
  entry.appendGit([...found.values()]);
}

function damageTo(file: string, path: string, saved: FileState): Pick<GitChange, 'before' | 'after'> | undefined {
  if (roleOf(path) === 'ref' && path !== PACKED_REFS) {
    const [was = '', now = ''] = [textOf(saved)?.trim(), readText(file)?.trim()];
    return isValidRef(was) && !isValidRef(now) ? { before: refState(was), after: refState(now) } : undefined;
  }
  if (roleOf(path) !== 'object' || isLinked(saved)) return undefined;
  const isDamaged = isCorruptObject(path, readFileSync(toFsPath(file))) && !isCorruptCopy(path, saved);
  return isDamaged ? { before: saved, after: ABSENT } : undefined;
}
