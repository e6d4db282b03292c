import type { LineRange, OwnContent } from '@helve/core';
import type { Change } from '../change.ts';
import { bytesOf, gitMode } from '../diff.ts';
import { isSameState, type PathState } from '../state.ts';
import { hashOnly } from '../store/pack.ts';
import {
  applyEdits,
  areSameLines,
  changedRegions,
  type Edit,
  editsBetween,
  hasWord,
  isConflict,
  joinLines,
  linesOf,
  merge,
  type Region,
} from './merge.ts';

/** Lines that a change added or removed, by their text. */
class LineSet {
  readonly #added = new Set<string>();
  readonly #removed = new Set<string>();

  add(removed: readonly string[], added: readonly string[]): void {
    // A blank line or a brace could be part of any change, so it counts only if there is nothing else.
    const counts = [...removed, ...added].some(hasWord) ? hasWord : () => true;
    for (const line of added.filter(counts)) this.#added.add(line);
    for (const line of removed.filter(counts)) this.#removed.add(line);
  }

  isPartOf({ start, end, lines }: Edit, base: readonly string[]): boolean {
    return (
      lines.some((line) => this.#added.has(line)) || base.slice(start, end).some((line) => this.#removed.has(line))
    );
  }
}

/**
 * Applies an author's changes of one file to `base`, and compares the result with the file on disk. The base may
 * contain some of the changes already, and the disk may have lost some.
 */
export function ownContent(changes: readonly Change[], base: Uint8Array | undefined, now: PathState): OwnContent {
  const disk = gitMode(now) ? bytesOf(now) : undefined;
  const last = changes.at(-1);
  if (
    !disk &&
    last?.after &&
    ['absent', 'folder'].includes(last.after.kind) &&
    !last.isUncertain &&
    !last.isStashMove
  ) {
    const removed = ownContent(changes.slice(0, -1), base, last.before);
    const hasOthers = removed.kind !== 'separated' || removed.hasOthers;
    return { kind: 'separated', content: undefined, hasOwn: !!base, hasOthers, isModeOwn: true, otherLines: [] };
  }

  const baseLines = linesOf(base);
  const { lines, unplaced, uncertain } = replay(changesSince(base, changes), baseLines);
  const regions = changedRegions(lines, baseLines, linesOf(disk));
  // Where the disk agrees with the base, the author's change has been reverted.
  const isReverted = ({ left, right }: Region): boolean => areSameLines(left.lines, right.lines);
  const others = regions.flatMap((region) => (isReverted(region) ? [] : region.right.edits));
  const otherLines = others.map(rangeOf);
  if (others.some((edit) => uncertain.isPartOf(edit, lines))) return { kind: 'uncertain', otherLines };

  const overwritten = new Set(regions.filter(changesOwnLines).flatMap(({ right }) => right.edits));
  const shared = others.filter((edit) => overwritten.has(edit) || unplaced.isPartOf(edit, lines));
  if (shared.length > 0) return { kind: 'inseparable', lines: shared.map(rangeOf), otherLines };

  const reverted = regions.filter(isReverted).map((region) => ({ ...region, lines: region.left.lines }));
  const own = applyEdits(lines, reverted);
  const wasCreated = disk && changes.some(({ before, isUncertain }) => before.kind === 'absent' && !isUncertain);
  const exists = !!base || own.length > 0 || (!!wasCreated && others.length === 0);
  return {
    kind: 'separated',
    content: exists ? joinLines(own) : undefined,
    hasOwn: exists !== !!base || !areSameLines(own, baseLines),
    hasOthers: others.length > 0 || exists !== !!disk,
    isModeOwn: isModeOwn(changes, now),
    otherLines,
  };
}

function isModeOwn(changes: readonly Change[], now: PathState): boolean {
  const last = changes.findLast(
    ({ before, after, isStashMove }) => !isStashMove && after && gitMode(before) !== gitMode(after),
  );
  return !!last?.after && !last.isUncertain && gitMode(last.after) === gitMode(now);
}

/**
 * Whatever came before the file last equalled the base has been committed or discarded, unless it was in git's stash.
 * Moving changes to the stash and back does not change their author. Nor does leaving a version and checking it out again.
 */
function changesSince(base: Uint8Array | undefined, changes: readonly Change[]): readonly Change[] {
  const hash = base && hashOnly([base]).hash;
  const isBase = (state: PathState | undefined): boolean =>
    state?.kind === 'file' ? state.hash === hash : state?.kind === 'absent' && !base;
  let since: readonly Change[] = [];
  let stashed: Change | undefined;
  /** Each version that a change started from, with the author's changes that it held. */
  const versions: { state: PathState; held: readonly Change[] }[] = [];
  for (const change of changes) {
    const { after, isCheckout } = change;
    const revisited = isCheckout && after && versions.findLast(({ state }) => isSameState(state, after));
    versions.push({ state: change.before, held: since });
    // `git stash apply` leaves the stash as it is.
    const isApplied = stashed && change.after && isSameState(change.after, stashed.before);
    if (change.isStashMove || isApplied) stashed = stashed ? undefined : change;
    else if (stashed) since = [...since, change];
    else if (isBase(change.after)) since = [];
    else if (revisited) since = revisited.held;
    else since = isBase(change.before) ? [change] : [...since, change];
  }
  return since;
}

/** A change is unplaced if it conflicts: it was made to someone else's lines, or the base has a later version of it. */
function replay(
  changes: readonly Change[],
  base: string[],
): { lines: string[]; unplaced: LineSet; uncertain: LineSet } {
  const [unplaced, uncertain] = [new LineSet(), new LineSet()];
  let lines = base;
  for (const change of changes) {
    const [before, after] = [change.before, change.after].map(contentOf);
    if (!before || !after) continue;
    if (change.isUncertain) {
      for (const edit of editsBetween(before, after)) uncertain.add(before.slice(edit.start, edit.end), edit.lines);
      continue;
    }
    const merged = merge(before, lines, after);
    for (const { left, right } of merged.conflicts) {
      const placed = new Set(left.lines);
      const removed = right.edits.flatMap(({ start, end }) => before.slice(start, end));
      const added = right.edits.flatMap((edit) => edit.lines);
      unplaced.add(
        removed.filter((line) => placed.has(line)),
        added.filter((line) => !placed.has(line)),
      );
    }
    lines = merged.lines;
  }
  return { lines, unplaced, uncertain };
}

/** New lines among the author's can be left out, unless they bring back what the author removed. */
function changesOwnLines(region: Region): boolean {
  const removed = new Set(region.left.lines);
  const isNewText = ({ start, end, lines }: Edit): boolean =>
    start === end && !lines.some((line) => hasWord(line) && removed.has(line));
  return isConflict(region) && !region.right.edits.every(isNewText);
}

function contentOf(state: PathState | undefined): string[] | undefined {
  return !state || state.kind === 'unrecorded' ? undefined : linesOf(bytesOf(state));
}

const rangeOf = ({ at, lines }: Edit): LineRange => ({ start: at + 1, count: lines.length });
