import { isSameState, type PathState } from './state.ts';

export interface Change {
  /** Relative to the workspace. */
  path: string;
  before: PathState;
  /** Missing if the call was interrupted, so its final state was never recorded. */
  after?: PathState;
}

export interface NetChange extends Change {
  /** Someone else changed the path between two of the calls. */
  isInterleaved: boolean;
}

/** An unrecorded state is treated as changed, because it cannot be compared. */
export const isEffective = ({ before, after }: Change): boolean =>
  !after || before.kind === 'unrecorded' || !isSameState(before, after);

/**
 * Groups changes by path, and merges consecutive ones. Where one does not start in the state that the previous one
 * ended in, someone else changed the path in between, and the two stay separate.
 */
export function mergeByPath(changes: readonly Change[]): Map<string, Change[]> {
  const byPath = new Map<string, Change[]>();
  for (const change of changes.filter(isEffective)) {
    const runs = byPath.get(change.path) ?? [];
    const last = runs.at(-1);
    if (last && continues(last, change)) last.after = change.after;
    else runs.push({ ...change });
    byPath.set(change.path, runs);
  }
  return byPath;
}

/** One change for each path, from its first state to its last. */
export function netChanges(changes: readonly Change[]): NetChange[] {
  return [...mergeByPath(changes)].flatMap(([path, all]) => {
    const runs = all.filter(isEffective);
    const [first, last] = [runs[0], runs.at(-1)];
    if (!first || !last) return [];
    const whole = { path, before: first.before, after: last.after, isInterleaved: runs.length > 1 };
    // If the calls ended in the state they started from, what they overwrote is the other author's version.
    return [isEffective(whole) ? whole : { ...last, isInterleaved: false }];
  });
}

function continues({ after }: Change, next: Change): boolean {
  return after !== undefined && (next.before.kind === 'unrecorded' || isSameState(after, next.before));
}
