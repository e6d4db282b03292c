import { type Change, isFileChange, type NetChange, netChanges } from '../change.ts';
import { bytesOf, decodeVersions, gitMode, whyNotShown } from '../diff.ts';
import { readState } from '../observe.ts';
import { isSameState, type PathState } from '../state.ts';
import { collect, inMemory } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import type { ChangedFile, ChangesOptions, FileDiff, Hunk, Restoration } from '../types.ts';
import { applyEdits, areSameLines, changedRegions, type Edit, editsBetween, joinLines, linesOf } from './merge.ts';
import { isMergeable, MAX_MERGED_BYTES, stateBefore, withoutChange } from './reverse.ts';

const CONTEXT_LINES = 3;

/** Reverses the change on disk, as an entry of the history. */
type Revert = (change: Change, force: boolean | undefined) => Promise<Restoration>;

/** Each file that the author has changed, once. No content is read until a file's diff is asked for. */
export function changedFiles(store: Store, { author, lastTurn, turn }: ChangesOptions, revert: Revert): ChangedFile[] {
  const timeline = store.history.timeline();
  const turns = timeline.turns(author);
  const chosen = turn
    ? turns.filter(({ header }) => header.turnId === turn)
    : lastTurn && [turns.findLast((entry) => entry.hasEffect())];
  const changes = chosen ? chosen.flatMap((entry) => entry?.changes() ?? []) : timeline.changesBy(author);
  return netChanges(changes)
    .filter(isFileChange)
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map((change) => ({
      path: change.path,
      isUncertain: !!change.isUncertain,
      diff: async () => diffOf(currentChange(store, change), revert),
    }));
}

/** The part of the change that is still on disk. If someone has edited its lines, they are shown as they were made. */
function currentChange(store: Store, { path, after, runs }: NetChange): Change {
  const made = stateBefore(runs);
  const now = readState(store.absolute(path), MAX_MERGED_BYTES, collect);
  const { state, isClean } = withoutChange(now, { before: made.state, after });
  const change = isClean
    ? { before: state, after: now }
    : { before: made.state, after: unreverted(made.state, after, now) };
  return { path, ...change, isInterleaved: !made.isClean };
}

/** The result of a change, without the parts that the file on disk no longer has. */
function unreverted(before: PathState, after: PathState | undefined, now: PathState): PathState | undefined {
  if (!isMergeable(before) || !isMergeable(after) || !isMergeable(now)) return after;
  const read = (state: PathState): string[] => linesOf(bytesOf(state));
  const made = read(after);
  const reverted = changedRegions(made, read(before), read(now))
    .filter(({ left, right }) => areSameLines(left.lines, right.lines))
    .map((region) => ({ ...region, lines: region.left.lines }));
  return { ...after, ...inMemory(joinLines(applyEdits(made, reverted))) };
}

function diffOf(change: Change, revert: Revert): FileDiff {
  const { before, after } = change;
  const reason = whyNotShown(change);
  const [oldBytes, newBytes] = reason || !after ? [] : [bytesOf(before), bytesOf(after)];
  const note = reason ?? (oldBytes?.includes(0) || newBytes?.includes(0) ? 'binary or UTF-16' : undefined);
  // A review holds thousands of diffs, so they keep the bytes, which take far less memory than the lines.
  const [old = Buffer.alloc(0), now = Buffer.alloc(0)] = note ? [] : [oldBytes, newBytes];
  const edits = editsBetween(linesOf(old), linesOf(now));
  const groups = groupEdits(edits);
  return {
    status: statusOf(change),
    added: edits.reduce((sum, { lines }) => sum + lines.length, 0),
    removed: edits.reduce((sum, { start, end }) => sum + end - start, 0),
    get hunks() {
      const [oldText, newText] = decodeVersions(old, now);
      const [oldLines, newLines] = [oldText.split(/\r?\n/, linesOf(old).length), newText.split(/\r?\n/)];
      return groups.map((group) => hunkOf(group, oldLines, newLines));
    },
    note: note ?? remarkOn(change),
    async revert({ hunk, force } = {}) {
      if (hunk !== undefined && !groups[hunk]) throw new RangeError(`${change.path} has no hunk ${hunk}.`);
      if (hunk === undefined || before.kind !== 'file' || after?.kind !== 'file') return revert(change, force);
      const rest = joinLines(applyEdits(linesOf(old), groups.toSpliced(hunk, 1).flat()));
      return revert({ ...change, before: { ...after, ...inMemory(rest) } }, force);
    },
  };
}

function remarkOn({ before, after = before, isInterleaved }: Change): string | undefined {
  if (isInterleaved) return 'someone else edited some of these lines in between';
  const [oldMode, newMode] = [before, after].map(gitMode);
  return oldMode && newMode && oldMode !== newMode ? `mode ${oldMode} to ${newMode}` : undefined;
}

function statusOf({ before, after }: Change): FileDiff['status'] {
  if (after && before.kind !== 'unrecorded' && isSameState(before, after)) return 'unchanged';
  if (before.kind === 'absent') return 'added';
  return after?.kind === 'absent' ? 'removed' : 'modified';
}

/** Edits whose context lines would touch belong to one hunk. */
function groupEdits(edits: readonly Edit[]): Edit[][] {
  const groups: Edit[][] = [];
  for (const [index, edit] of edits.entries()) {
    if (edit.start - (edits[index - 1]?.end ?? -Infinity) > 2 * CONTEXT_LINES) groups.push([]);
    groups.at(-1)?.push(edit);
  }
  return groups;
}

function hunkOf(edits: readonly Edit[], old: readonly string[], now: readonly string[]): Hunk {
  const marked = (mark: string, lines: readonly string[]): string[] => lines.map((line) => mark + line);
  const { start = 0, at = 0 } = edits[0] ?? {};
  const first = Math.max(0, start - CONTEXT_LINES);
  const lines = [
    ...marked(' ', old.slice(first, start)),
    ...edits.flatMap((edit, index) => [
      ...marked('-', old.slice(edit.start, edit.end)),
      ...marked('+', now.slice(edit.at, edit.at + edit.lines.length)),
      ...marked(' ', old.slice(edit.end, edits[index + 1]?.start ?? edit.end + CONTEXT_LINES)),
    ]),
  ];
  const without = (mark: string): number => lines.filter((line) => !line.startsWith(mark)).length;
  return {
    oldStart: first + 1,
    oldLines: without('+'),
    newStart: at - start + first + 1,
    newLines: without('-'),
    lines,
  };
}
