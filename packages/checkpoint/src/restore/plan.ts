import type { NetChange } from '../change.ts';
import { readState } from '../observe.ts';
import { listNames, parentOf } from '../paths.ts';
import { ABSENT, isSameState, type PathState, sharedInode, UNRECORDED_REASONS } from '../state.ts';
import { hashOnly } from '../store/pack.ts';
import type { Store } from '../store/store.ts';

/** `before` is the path's current state, and `after` is the state to restore. */
export interface RestoreStep {
  path: string;
  before: PathState;
  after: PathState;
}

export interface RestorePlan {
  /** The steps of a forced run. A folder comes before its contents. */
  steps: RestoreStep[];
  /** The paths that require `force`, each with the reason. */
  conflicts: Map<string, string>;
  /** The paths that even a forced run does not change, each with the reason. */
  skipped: Map<string, string>;
}

const NEW_FOLDER: PathState = { kind: 'folder', mode: 0o755 };
/** The most entries that a forced undo removes from a folder that has replaced a file. */
const MAX_CLEARED = 10_000;

/** Plans how to reverse the changes. `startedPaths` are the paths of an earlier attempt that did not finish. */
export function planReversal(
  store: Store,
  changes: readonly NetChange[],
  startedPaths: ReadonlySet<string>,
): RestorePlan {
  const steps = new Map<string, RestoreStep>();
  const conflicts = new Map<string, string>();
  const skipped = new Map<string, string>();
  const currentState = createStateReader(store);
  const firstByInode = new Map<number, PathState>();
  /** Each planning function below returns a reason if its path must be skipped. */
  const skipIf = (path: string, why: string | undefined): void => {
    if (why === undefined) return;
    steps.delete(path);
    skipped.set(path, why);
  };

  for (const change of changes) skipIf(change.path, planPath(change));
  for (const { path, after } of [...steps.values()]) if (after.kind !== 'absent') skipIf(path, planParents(path));
  for (const step of inOrder(steps).reverse()) {
    if (step.before.kind === 'folder' && step.after.kind !== 'folder') skipIf(step.path, planEmptying(step));
  }
  return { steps: inOrder(steps), conflicts, skipped };

  function planPath(change: NetChange): string | undefined {
    const { path, before } = change;
    if (before.kind === 'unrecorded') return UNRECORDED_REASONS[before.why];
    const now = currentState(path);
    const target = targetOf(before, now);
    if (isSameState(now, target)) return;
    const conflict = startedPaths.has(path) && isIntermediate(now) ? undefined : conflictOf(change, now);
    if (conflict) conflicts.set(path, conflict);
    // A path that cannot be saved for a redo is never overwritten.
    if (now.kind === 'unrecorded') return UNRECORDED_REASONS[now.why];
    steps.set(path, { path, before: now, after: target });
  }

  /** Hard links share their content, so all of them are restored to the earliest recorded content. */
  function targetOf(before: PathState, now: PathState): PathState {
    const inode = sharedInode(before, now);
    if (inode === undefined) return before;
    const first = firstByInode.get(inode) ?? before;
    firstByInode.set(inode, first);
    return first;
  }

  /** Every parent must be a real folder, so that nothing is written through a link. */
  function planParents(path: string): string | undefined {
    for (let up = parentOf(path); up !== '.'; up = parentOf(up)) {
      const now = currentState(up);
      const planned = steps.get(up)?.after;
      if ((planned ?? now).kind === 'folder') continue;
      if (now.kind === 'unrecorded') return 'its folder was replaced by something that cannot be saved';
      if (now.kind === 'folder') steps.delete(up);
      else steps.set(up, { path: up, before: now, after: NEW_FOLDER });
      if (planned && planned.kind !== 'absent')
        conflicts.set(up, 'must stay a folder, because it contains newer files');
      else if (now.kind === 'link' || now.kind === 'file') conflicts.set(up, `was a folder, and is now a ${now.kind}`);
    }
  }

  function planEmptying({ path, after }: RestoreStep): string | undefined {
    const others = childrenOf(path).filter((child) => steps.get(child)?.after.kind !== 'absent');
    if (others.length === 0) return;
    if (after.kind === 'absent') return 'contains other files';
    conflicts.set(path, 'contains other files');
    // The loop also visits the entries that it appends for subfolders.
    for (const other of others) {
      const { kind } = currentState(other);
      if (kind === 'unrecorded' || store.isExcluded(store.prefix + other) || others.length > MAX_CLEARED) {
        return 'contains files that cannot be saved';
      }
      if (kind === 'folder') for (const child of childrenOf(other)) others.push(child);
    }
    for (const other of others) steps.set(other, { path: other, before: currentState(other), after: ABSENT });
  }

  function childrenOf(path: string): string[] {
    return listNames(store.prefix + path).map((name) => `${path}/${name}`);
  }
}

/** Whether an interrupted restore can have left a path in this state. */
export const isIntermediate = ({ kind }: PathState): boolean => kind === 'absent' || kind === 'folder';

function conflictOf({ after, isInterleaved }: NetChange, now: PathState): string | undefined {
  if (!after) return 'changed during or after an interrupted call';
  if (!isSameState(now, after)) return now.kind === 'absent' ? 'removed since' : 'changed since';
  return isInterleaved ? "changed by someone else between the turn's calls" : undefined;
}

/** Returns a cached reader of each path's current state. A path below a link or a file is absent. */
function createStateReader(store: Store): (path: string) => PathState {
  const seen = new Map([['.', NEW_FOLDER]]);
  return function currentState(path): PathState {
    let state = seen.get(path);
    if (!state) {
      const parent = currentState(parentOf(path));
      if (parent.kind === 'folder') state = readState(store.prefix + path, store.limits.fileBytes, hashOnly);
      else state = parent.kind === 'unrecorded' && parent.why === 'unreadable' ? parent : ABSENT;
      seen.set(path, state);
    }
    return state;
  };
}

const inOrder = (steps: Map<string, RestoreStep>): RestoreStep[] =>
  [...steps.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
