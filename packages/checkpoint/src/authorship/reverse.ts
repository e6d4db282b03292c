// Takes one author's changes out of a file, and leaves everyone else's.
import type { Change } from '../change.ts';
import { MB } from '../limits.ts';
import { type FileState, isSameState, type PathState } from '../state.ts';
import { inMemory, readBytes } from '../store/pack.ts';
import { joinLines, linesOf, merge } from './merge.ts';

export const MAX_MERGED_BYTES = 8 * MB;

/** If it is not clean, someone else changed the same lines, and `state` has lost their version of those. */
export interface Reversed {
  state: PathState;
  isClean: boolean;
}

export const isMergeable = (state: PathState | undefined): state is FileState =>
  state?.kind === 'file' && state.size <= MAX_MERGED_BYTES;

/** What a path in this state would be without the change. */
export function withoutChange(state: PathState, { before, after }: Pick<Change, 'before' | 'after'>): Reversed {
  if (isSameState(state, before) || (after && isSameState(state, after))) return { state: before, isClean: true };
  if (!isMergeable(state) || !isMergeable(before) || !isMergeable(after)) return { state: before, isClean: false };
  const read = (version: FileState): string[] => linesOf(readBytes(version));
  const { lines, conflicts } = merge(read(after), read(before), read(state));
  const mode = state.mode === after.mode ? before.mode : state.mode;
  const isModeClean = before.mode === after.mode || mode === before.mode;
  return { state: { ...state, mode, ...inMemory(joinLines(lines)) }, isClean: isModeClean && conflicts.length === 0 };
}

/**
 * The state that an author's changes to a path, oldest first, lead from. What others changed in between is part of it,
 * so it differs from the last change's result only in this author's lines.
 */
export function stateBefore(runs: readonly Change[]): Reversed {
  const [last, ...earlier] = runs.toReversed();
  if (!last) throw new RangeError('A path has no changes.');
  return earlier.reduce<Reversed>(
    ({ state, isClean }, run) => {
      const reversed = withoutChange(state, run);
      return { state: reversed.state, isClean: isClean && reversed.isClean };
    },
    { state: last.before, isClean: true },
  );
}

/** The current state without an author's changes, or undefined if someone else has changed the same lines. */
export function withoutChanges(now: PathState, runs: readonly Change[]): PathState | undefined {
  const before = stateBefore(runs);
  const reversed = withoutChange(now, { before: before.state, after: runs.at(-1)?.after });
  return before.isClean && reversed.isClean ? reversed.state : undefined;
}
