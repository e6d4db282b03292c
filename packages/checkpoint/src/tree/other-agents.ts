// A scan finds what changed while a command ran, whoever changed it. This takes out what other agents did.
import { join, relative, resolve } from 'node:path';
import { type Change, mergeByPath } from '../change.ts';
import { isSameGitState } from '../git/change.ts';
import { statsOf } from '../observe.ts';
import { parentOf, withTrailingSlash } from '../paths.ts';
import { type Changes, History } from '../store/history.ts';
import type { Store } from '../store/store.ts';
import { type PendingCommand, runningCommands } from './mirror.ts';

/** A file's change time comes from a clock that can be this far behind. */
const CLOCK_TICK_MS = 10;

/**
 * Removes what file tools, other agents and undos recorded while the command ran, and marks what another agent's
 * command saw too. An agent that was started in a folder above or below this workspace has a store of its own.
 */
export function withoutOthers(store: Store, mirror: string, pending: PendingCommand, found: Changes): Changes {
  if (found.changes.length + found.git.length === 0) return found;
  const neighbors = store.neighbors();
  // A command writes its changes before it stops counting as running, so in this order none is missed.
  const running = [store.mirrors, ...neighbors.map(({ folder }) => join(folder, 'mirrors'))].flatMap((mirrors) =>
    runningCommands(mirrors, mirror),
  );
  const recorded = [store.history.changesSince(pending.mark)];
  for (const { folder, workspace } of neighbors) {
    const { changes, git } = new History(join(folder, 'history'), store.limits).changesAfter(pending.since);
    const absolute = (path: string): string => (path.startsWith('/') ? path : withTrailingSlash(workspace) + path);
    recorded.push({
      changes: changes.map((change) => ({ ...change, path: store.relative(absolute(change.path)) })),
      git: git.map((change) => ({ ...change, gitDir: relative(store.workspace, resolve(workspace, change.gitDir)) })),
    });
  }

  const byPath = mergeByPath(recorded.flatMap(({ changes }) => changes).sort((a, b) => (a.time ?? 0) - (b.time ?? 0)));
  const changes = found.changes.flatMap((change) => {
    const theirs = byPath.get(change.path) ?? [];
    if (theirs.some(({ isUncertain }) => isUncertain)) return { ...change, isUncertain: true };
    const isShared = running.some((command) => hasSeen(command, store.absolute(change.path)));
    return between(change, theirs).map((own) => (isShared ? { ...own, isUncertain: true } : own));
  });

  // Refs and the index cannot be restored in part, so they go to the command that names git.
  const isOthersGit = !pending.namesGit && running.some(({ namesGit }) => namesGit);
  const theirGit = recorded.flatMap(({ git }) => git);
  const git = found.git.flatMap((change) => {
    if (change.isDamage) return change;
    const theirs = theirGit.filter(({ gitDir, path }) => gitDir === change.gitDir && path === change.path);
    return isOthersGit ? [] : between(change, theirs);
  });
  return { changes, git };
}

/** The parts of a change that lie before, between and after the changes that others made to the same path. */
function between<Kind extends Change>(change: Kind, theirs: readonly Kind[]): Kind[] {
  const earlier = theirs.findLastIndex(({ after }) => after && isSameGitState(after, change.before));
  const during = theirs.slice(earlier + 1).filter(({ before }) => before.kind !== 'unrecorded');
  if (during.length === 0) return [change];
  const starts = [change.before, ...during.map(({ after }) => after)];
  const ends = [...during.map(({ before }) => before), change.after];
  return starts.flatMap((before, index) => {
    const after = ends[index];
    return before && after && !isSameGitState(before, after) ? { ...change, before, after } : [];
  });
}

function hasSeen({ roots = [], since }: PendingCommand, path: string): boolean {
  return roots.some((root) => path.startsWith(withTrailingSlash(root))) && lastChanged(path) >= since - CLOCK_TICK_MS;
}

/** A removal changes the folder above. */
function lastChanged(path: string): number {
  const stats = statsOf(path);
  if (stats === 'absent') return lastChanged(parentOf(path));
  return stats === 'unreadable' ? Infinity : stats.ctimeMs;
}
