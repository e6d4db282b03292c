import { quoteIfUnprintable } from '@helve/core';
import { MAX_MERGED_BYTES, withoutChanges } from '../authorship/reverse.ts';
import type { NetChange } from '../change.ts';
import { readState, statsOf } from '../observe.ts';
import { createPacer } from '../pacer.ts';
import { listNames, parentOf } from '../paths.ts';
import { ABSENT, isSameState, isUnrecorded, type PathState, sharedInode, UNRECORDED_REASONS } from '../state.ts';
import { collect, hashOnly } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import { findLiveFiles } from './live-data.ts';
import type { Unlocker } from './unlock.ts';

/** `before` is the path's current state, and `after` is the state to restore. */
export interface RestoreStep {
  path: string;
  before: PathState;
  after: PathState;
  /** These two come from the change, so that they still apply after a redo. */
  isIgnored?: boolean;
  isUnnamed?: boolean;
}

export interface RestorePlan {
  /** The steps of a forced run. A folder comes before its contents. */
  steps: RestoreStep[];
  /** The paths that require `force`, each with the reason. */
  conflicts: Map<string, string>;
  /** The paths that this run does not change, each with the reason. */
  skipped: Map<string, string>;
  /** Whether `rest` could restore some of the skipped paths. */
  hasRest: boolean;
}

export interface PlanOptions {
  /** The paths of an earlier attempt that did not finish. */
  startedPaths: ReadonlySet<string>;
  /** When the last change was recorded. */
  recordedAt: number;
  /** Also plan the paths that a plain run leaves because they may be someone else's. */
  rest: boolean;
  unlocker: Unlocker;
}

const NEW_FOLDER: PathState = { kind: 'folder', mode: 0o755 };
/** The most entries that a forced undo removes from a folder that has replaced a file. */
const MAX_CLEARED = 10_000;

/** Plans how to reverse the changes. It throws if a saved original could not be put back without losing something. */
export async function planReversal(
  store: Store,
  changes: readonly NetChange[],
  options: PlanOptions,
): Promise<RestorePlan> {
  const { startedPaths, recordedAt, rest, unlocker } = options;
  let hasRest = false;
  const steps = new Map<string, RestoreStep>();
  const conflicts = new Map<string, string>();
  const skipped = new Map<string, string>();
  const currentState = createStateReader(store, changes, unlocker);
  const firstByInode = new Map<number, PathState>();
  /** Each planning function below returns a reason if its path must be skipped. */
  const skipIf = (path: string, why: string | undefined): void => {
    if (why === undefined) return;
    steps.delete(path);
    skipped.set(path, why);
  };

  const pace = createPacer();
  for (const change of changes) {
    skipIf(change.path, planPath(change));
    await pace();
  }
  const files = new Map(
    [...steps.values()].flatMap((step) => (isFolderStep(step) ? [] : [[step.path, !!step.isIgnored]])),
  );
  for (const [path, why] of findLiveFiles(store, { files, skipped, recordedAt: rest ? Infinity : recordedAt })) {
    hasRest = true;
    conflicts.delete(path);
    skipIf(path, why);
  }
  keepSuccessors();
  for (const { path, after } of [...steps.values()]) if (after.kind !== 'absent') skipIf(path, planParents(path));
  for (const step of inOrder(steps).reverse()) {
    if (step.before.kind === 'folder' && step.after.kind !== 'folder') skipIf(step.path, planEmptying(step));
  }
  return { steps: inOrder(steps), conflicts, skipped, hasRest };

  function planPath(change: NetChange): string | undefined {
    const { path, before, isIgnored, isUnnamed } = change;
    if (before.kind === 'unrecorded') return UNRECORDED_REASONS[before.why];
    const now = currentState(path);
    const target = targetOf(before, now);
    if (isSameState(now, target)) return;
    const conflict = startedPaths.has(path) && isIntermediate(now) ? undefined : conflictOf(store, change, now);
    const doubt = change.isUncertain
      ? "changed while a background job or another agent's command ran, so perhaps not by this turn"
      : isIgnored && change.after && conflict;
    if (doubt && !rest) {
      hasRest = true;
      return doubt;
    }
    // What cannot be saved for a redo is never overwritten. A pipe or socket has no content to save.
    if (now.kind === 'unrecorded' && now.why !== 'special') {
      if (target.kind === 'absent' || now.why !== 'large') return UNRECORDED_REASONS[now.why];
      throw new Error(
        `${quoteIfUnprintable(path)} is now too large to save. Move it away, then try again with --force.`,
      );
    }
    const merged = conflict ? mergeAroundOthers(store, change, now) : undefined;
    if (conflict && !merged) conflicts.set(path, conflict);
    if (merged && isSameState(now, merged)) return;
    steps.set(path, { path, before: now, after: merged ?? target, isIgnored, isUnnamed });
  }

  /** After `gzip big.db`, the new file is the only copy. Any file that the turn made could be such a successor. */
  function keepSuccessors(): void {
    const lost = changes.find((change) => skipped.has(change.path) && hasLostOriginal(change));
    for (const { path, mayComeFrom: source = lost?.path } of changes) {
      const { before, after } = steps.get(path) ?? {};
      if (source === undefined || before?.kind !== 'file' || before.size === 0 || after?.kind !== 'absent') continue;
      conflicts.delete(path);
      skipIf(path, `may be the only copy of ${quoteIfUnprintable(source)}, which was not restored`);
    }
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
    for (let up = parentOf(path); !isTop(up); up = parentOf(up)) {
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
      if (
        kind === 'unrecorded' ||
        store.isExcluded(store.absolute(other), kind === 'folder') ||
        others.length > MAX_CLEARED
      ) {
        return 'contains files that cannot be saved';
      }
      if (kind === 'folder') for (const child of childrenOf(other)) others.push(child);
    }
    for (const other of others) steps.set(other, { path: other, before: currentState(other), after: ABSENT });
  }

  function childrenOf(path: string): string[] {
    return listNames(store.absolute(path)).map((name) => `${path}/${name}`);
  }
}

/** Whether an interrupted restore can have left a path in this state. */
export const isIntermediate = ({ kind }: PathState): boolean => kind === 'absent' || kind === 'folder';

const isTop = (path: string): boolean => path === '.' || path === '/';

const isFolderStep = ({ before, after }: RestoreStep): boolean => before.kind === 'folder' || after.kind === 'folder';

/** Whether the turn removed or emptied something that a tool cannot make again. */
function hasLostOriginal({ before, after }: NetChange): boolean {
  if (before.kind === 'file') return after?.kind === 'absent';
  const wasValuable = (['large', 'unreadable', 'damaged', 'ignored'] as const).some((why) => isUnrecorded(before, why));
  return wasValuable && after?.kind !== 'unrecorded';
}

function conflictOf(store: Store, { path, after, isInterleaved }: NetChange, now: PathState): string | undefined {
  if (!after) return 'changed during or after an interrupted call';
  const isUnchanged =
    after.kind === 'unrecorded' ? looksUnchanged(store.absolute(path), after) : isSameState(now, after);
  if (!isUnchanged) return now.kind === 'absent' ? 'removed since' : 'changed since';
  return isInterleaved ? "changed by someone else between the turn's calls" : undefined;
}

/** The file without the change, if what others have changed is in other lines. */
function mergeAroundOthers(store: Store, { path, runs }: NetChange, now: PathState): PathState | undefined {
  if (now.kind !== 'file' || runs.some(({ after, isInterleaved }) => !after || isInterleaved)) return undefined;
  const read = readState(store.absolute(path), MAX_MERGED_BYTES, collect);
  return read.kind === 'file' && read.hash === now.hash ? withoutChanges({ ...read, mode: now.mode }, runs) : undefined;
}

/** The content was not recorded, so only the modification time can be compared. */
function looksUnchanged(path: string, { why, mtimeMs }: Extract<PathState, { kind: 'unrecorded' }>): boolean {
  const stats = statsOf(path);
  if (typeof stats === 'string') return why === 'unreadable';
  return why === 'special' ? !stats.isFile() : mtimeMs === undefined ? why === 'unreadable' : stats.mtimeMs === mtimeMs;
}

/** A file that undo replaces is saved for a redo even if it exceeds the usual limit, up to this size. */
export const maxRedoBytes = ({ limits }: Store): number => Math.max(limits.fileBytes, limits.historyBytes / 2);

/** Returns a cached reader of each path's current state. A path below a link or a file is absent. */
function createStateReader(
  store: Store,
  changes: readonly NetChange[],
  unlocker: Unlocker,
): (path: string) => PathState {
  const originals = new Map(changes.map(({ path, before }) => [path, before]));
  const seen = new Map<string, PathState>();
  const read = (path: string): PathState => {
    const original = originals.get(path);
    const mode = original && unlocker.unlock(store.absolute(path));
    const maxBytes = original && original.kind !== 'absent' ? maxRedoBytes(store) : store.limits.fileBytes;
    const state = readState(store.absolute(path), maxBytes, hashOnly);
    return mode !== undefined && 'mode' in state ? { ...state, mode } : state;
  };
  return function currentState(path): PathState {
    let state = isTop(path) ? NEW_FOLDER : seen.get(path);
    if (!state) {
      const parent = currentState(parentOf(path));
      if (parent.kind === 'folder') state = read(path);
      else state = isUnrecorded(parent, 'unreadable') ? parent : ABSENT;
      seen.set(path, state);
    }
    return state;
  };
}

const inOrder = (steps: Map<string, RestoreStep>): RestoreStep[] =>
  [...steps.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
