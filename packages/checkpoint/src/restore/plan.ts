import type { NetChange } from '../change.ts';
import { namesIn, parentOf } from '../names.ts';
import { observe } from '../observe.ts';
import { ABSENT, GAPS, isSame, type State, sharedInode } from '../state.ts';
import { hashOnly } from '../store/pack.ts';
import type { Store } from '../store/store.ts';

/** `before` is what is there now, and `after` what is to be. */
export interface Step {
  path: string;
  before: State;
  after: State;
}

export interface Plan {
  /** What a forced run does. A folder comes before what it holds. */
  steps: Step[];
  /** Why it must not run unforced, by path. */
  conflicts: Map<string, string>;
  /** What even a forced run leaves as it is, and why. */
  left: Map<string, string>;
}

const NEW_FOLDER: State = { kind: 'folder', mode: 0o755 };
/** A forced undo clears no more than this out of a folder that stands in a file's place. */
const MAX_CLEARED = 10_000;

/** Works out how to reverse the changes. `begun` has the paths of an earlier try that stopped part way. */
export function planReversal(store: Store, changes: readonly NetChange[], begun: ReadonlySet<string>): Plan {
  const steps = new Map<string, Step>();
  const conflicts = new Map<string, string>();
  const left = new Map<string, string>();
  const look = createLook(store);
  const firstByInode = new Map<number, State>();
  /** Each stage gives the reason, if its path must be left as it is. */
  const leaveIf = (path: string, why: string | undefined): void => {
    if (why === undefined) return;
    steps.delete(path);
    left.set(path, why);
  };

  for (const change of changes) leaveIf(change.path, planPath(change));
  for (const { path, after } of [...steps.values()]) if (after.kind !== 'absent') leaveIf(path, planParents(path));
  for (const step of inOrder(steps).reverse()) {
    if (step.before.kind === 'folder' && step.after.kind !== 'folder') leaveIf(step.path, planEmptying(step));
  }
  return { steps: inOrder(steps), conflicts, left };

  function planPath(change: NetChange): string | undefined {
    const { path, before } = change;
    if (before.kind === 'unrecorded') return GAPS[before.why];
    const now = look(path);
    const target = targetOf(before, now);
    if (isSame(now, target)) return;
    const conflict = begun.has(path) && isHalfway(now) ? undefined : conflictOf(change, now);
    if (conflict) conflicts.set(path, conflict);
    // What cannot be saved for a redo is never overwritten.
    if (now.kind === 'unrecorded') return GAPS[now.why];
    steps.set(path, { path, before: now, after: target });
  }

  /** The names of one file share its bytes, so they all go back to what the first change to any of them found. */
  function targetOf(before: State, now: State): State {
    const inode = sharedInode(before, now);
    if (inode === undefined) return before;
    const first = firstByInode.get(inode) ?? before;
    firstByInode.set(inode, first);
    return first;
  }

  /** Each folder above the path must be a real one, so that nothing is ever written through a link. */
  function planParents(path: string): string | undefined {
    for (let up = parentOf(path); up !== '.'; up = parentOf(up)) {
      const now = look(up);
      const planned = steps.get(up)?.after;
      if ((planned ?? now).kind === 'folder') continue;
      if (now.kind === 'unrecorded') return 'something that cannot be saved is in place of its folder';
      if (now.kind === 'folder') steps.delete(up);
      else steps.set(up, { path: up, before: now, after: NEW_FOLDER });
      if (planned && planned.kind !== 'absent') conflicts.set(up, 'must stay a folder, for files made since');
      else if (now.kind === 'link' || now.kind === 'file') conflicts.set(up, `was a folder, and is now a ${now.kind}`);
    }
  }

  function planEmptying({ path, after }: Step): string | undefined {
    const others = childrenOf(path).filter((child) => steps.get(child)?.after.kind !== 'absent');
    if (others.length === 0) return;
    if (after.kind === 'absent') return 'holds other files';
    conflicts.set(path, 'holds other files');
    // The list grows as its folders are opened.
    for (const other of others) {
      const { kind } = look(other);
      if (kind === 'unrecorded' || store.isExcluded(store.prefix + other) || others.length > MAX_CLEARED) {
        return 'holds files that cannot be saved';
      }
      if (kind === 'folder') for (const child of childrenOf(other)) others.push(child);
    }
    for (const other of others) steps.set(other, { path: other, before: look(other), after: ABSENT });
  }

  function childrenOf(path: string): string[] {
    return namesIn(store.prefix + path).map((name) => `${path}/${name}`);
  }
}

/** The states that a path passes through while it is being put back. */
export const isHalfway = ({ kind }: State): boolean => kind === 'absent' || kind === 'folder';

function conflictOf({ after, isInterleaved }: NetChange, now: State): string | undefined {
  if (!after) return 'changed during or after a call that was cut short';
  if (!isSame(now, after)) return now.kind === 'absent' ? 'removed since' : 'changed since';
  return isInterleaved ? "changed by someone else between the turn's calls" : undefined;
}

/** What is at a path now. Below a link or a file, nothing is. */
function createLook(store: Store): (path: string) => State {
  const seen = new Map([['.', NEW_FOLDER]]);
  return function look(path): State {
    let state = seen.get(path);
    if (!state) {
      const parent = look(parentOf(path));
      if (parent.kind === 'folder') state = observe(store.prefix + path, store.limits.fileBytes, hashOnly);
      else state = parent.kind === 'unrecorded' && parent.why === 'unreadable' ? parent : ABSENT;
      seen.set(path, state);
    }
    return state;
  };
}

const inOrder = (steps: Map<string, Step>): Step[] => [...steps.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
