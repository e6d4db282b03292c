import { type FileState, isSameState, isUnrecorded, type PathState } from './state.ts';

export interface Change {
  /** Relative to the workspace, or absolute in an added folder. */
  path: string;
  before: PathState;
  /** Missing if the call was interrupted, so its final state was never recorded. */
  after?: PathState;
  /** A command changed a file that git ignores, which a running program may be writing too. */
  isIgnored?: boolean;
  /** It happened between calls while a job was running, or another agent's command saw it too. */
  isUncertain?: boolean;
  /** A removal between calls while a job was running. Undo reverses it, which loses nothing, but a commit leaves it out. */
  isUncertainRemoval?: boolean;
  /** For a new file: the path of a file that the command named, and that had the same content. */
  copyOf?: string;
  /** For a new file: a folder that is too large to save, and that the same command may have removed files from. */
  mayComeFrom?: string;
  /** It happened while a command ran that did not name the path, so it may be the user's. */
  isUnnamed?: boolean;
  /** The command changed or applied git's stash, so it only put changes away or brought them back. */
  isStashMove?: boolean;
  /** The command also moved git's HEAD, as a checkout or a reset does. */
  isCheckout?: boolean;
  /** Someone else changed the path between two of the calls that this change sums up. */
  isInterleaved?: boolean;
  /** When it was recorded. Format 1 does not have it. */
  time?: number;
}

export interface NetChange extends Change {
  /** Its parts, oldest first. Between two of them, someone else changed the path. */
  runs: Change[];
}

/** An unrecorded state is treated as changed, because it cannot be compared. */
export const isEffective = ({ before, after }: Change): boolean =>
  !after || before.kind === 'unrecorded' || !isSameState(before, after);

/** The file that the change created, unless it is empty. */
export const createdFile = ({ before, after }: Change): FileState | undefined =>
  before.kind === 'absent' && after?.kind === 'file' && after.size > 0 ? after : undefined;

/** Whether a file or a link was there before or after. Folders, also the disposable ones, do not count. */
export const isFileChange = (change: Change): boolean =>
  isEffective(change) &&
  [change.before, change.after].some(
    (state) => state?.kind === 'file' || state?.kind === 'link' || isUnrecorded(state, 'large'),
  );

/**
 * Groups changes by path, and merges consecutive ones. Where one does not start in the state that the previous one
 * ended in, someone else changed the path in between, and the two stay separate.
 */
export function mergeByPath(changes: readonly Change[]): Map<string, Change[]> {
  const byPath = new Map<string, Change[]>();
  for (const change of changes.filter(isEffective)) {
    const runs = byPath.get(change.path) ?? [];
    const last = runs.at(-1);
    if (last && continues(last, change)) runs[runs.length - 1] = joined(last, change);
    else runs.push({ ...change });
    byPath.set(change.path, runs);
  }
  return byPath;
}

/** One change for each path, from its first state to its last. */
export function netChanges(changes: readonly Change[]): NetChange[] {
  return [...mergeByPath(changes)].flatMap(([, all]) => {
    const runs = all.filter(isEffective);
    const last = runs.at(-1);
    if (!last) return [];
    const whole = { ...runs.reduce(joined), runs, isInterleaved: runs.length > 1 || last.isInterleaved };
    // If the calls ended in the state they started from, what they overwrote is the other author's version.
    return [isEffective(whole) ? whole : { ...last, runs: [last] }];
  });
}

const joined = (first: Change, next: Change): Change => ({
  ...first,
  after: next.after,
  isIgnored: first.isIgnored && next.isIgnored,
  isUncertain: first.isUncertain || next.isUncertain,
  isUnnamed: first.isUnnamed || next.isUnnamed,
});

function continues({ after }: Change, next: Change): boolean {
  return after !== undefined && (next.before.kind === 'unrecorded' || isSameState(after, next.before));
}
