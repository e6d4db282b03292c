import { isSame, type State } from './state.ts';

export interface Change {
  /** From the workspace. */
  path: string;
  before: State;
  /** Missing if the call was cut short, so that nobody saw how it left the path. */
  after?: State;
}

export interface NetChange extends Change {
  /** Someone else changed the path between two of the calls. */
  isInterleaved: boolean;
}

/** Two states that are not on record may differ. */
export const isReal = ({ before, after }: Change): boolean =>
  !after || before.kind === 'unrecorded' || !isSame(before, after);

/** Each path's changes, joined wherever one takes up from the last. A break is someone else's work. */
export function runsByPath(changes: readonly Change[]): Map<string, Change[]> {
  const byPath = new Map<string, Change[]>();
  for (const change of changes.filter(isReal)) {
    const runs = byPath.get(change.path) ?? [];
    const last = runs.at(-1);
    if (last && continues(last, change)) last.after = change.after;
    else runs.push({ ...change });
    byPath.set(change.path, runs);
  }
  return byPath;
}

/** One change a path, from its first state to its last. */
export function netChanges(changes: readonly Change[]): NetChange[] {
  return [...runsByPath(changes)].flatMap(([path, all]) => {
    const runs = all.filter(isReal);
    const [first, last] = [runs[0], runs.at(-1)];
    if (!first || !last) return [];
    const whole = { path, before: first.before, after: last.after, isInterleaved: runs.length > 1 };
    // If the calls ended where they began, what they destroyed is the other's version.
    return [isReal(whole) ? whole : { ...last, isInterleaved: false }];
  });
}

function continues({ after }: Change, next: Change): boolean {
  return after !== undefined && (next.before.kind === 'unrecorded' || isSame(after, next.before));
}
