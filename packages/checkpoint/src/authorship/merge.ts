// A three-way merge of lines. The lines are Latin-1 strings that keep their endings, so every byte survives.
import { diffArrays } from 'diff';
import { diffIndices } from 'node-diff3';

/** Replaces the base's lines from `start` up to `end`. `at` is the index of `lines` in the changed version. */
export interface Edit {
  start: number;
  end: number;
  lines: string[];
  at: number;
}

/** A range of the base that one side or both changed, with each side's version of it and the edits that made it. */
export interface Region {
  start: number;
  end: number;
  left: Side;
  right: Side;
}

interface Side {
  lines: string[];
  edits: Edit[];
}

/** The time that `diffIndices` takes grows with the number of pairs of equal lines. */
const MAX_EQUAL_PAIRS = 4_000_000;
/** The time that `diffArrays` takes grows with the square of the number of changed lines. */
const MAX_CHANGED_LINES = 2000;

/** A binary file is one line, so it is never merged. */
export function linesOf(bytes: Uint8Array | undefined): string[] {
  if (!bytes?.length) return [];
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
  return text.includes('\0') ? [text] : text.split(/(?<=\n)/);
}

export const joinLines = (lines: readonly string[]): Buffer => Buffer.from(lines.join(''), 'latin1');

export const areSameLines = (a: readonly string[], b: readonly string[]): boolean =>
  a.length === b.length && a.every((line, index) => line === b[index]);

export const hasWord = (line: string): boolean => /[\w\x80-\xff]/.test(line);

export const isConflict = ({ left, right }: Region): boolean =>
  left.edits.length > 0 && right.edits.length > 0 && !areSameLines(left.lines, right.lines);

export function editsBetween(base: string[], changed: string[]): Edit[] {
  if (countEqualPairs(base, changed) > MAX_EQUAL_PAIRS) return editsAmongRepeatedLines(base, changed);
  return diffIndices(base, changed).map(({ buffer1: [start, length], buffer2: [at], buffer2Content: lines }) => ({
    start,
    end: start + length,
    lines,
    at,
  }));
}

function countEqualPairs(base: readonly string[], changed: readonly string[]): number {
  const counts = new Map<string, number>();
  for (const line of base) counts.set(line, (counts.get(line) ?? 0) + 1);
  return changed.reduce((pairs, line) => pairs + (counts.get(line) ?? 0), 0);
}

/** If too many lines differ, the whole file is one edit, so it conflicts with any other. */
function editsAmongRepeatedLines(base: string[], changed: string[]): Edit[] {
  const parts = diffArrays(base, changed, { maxEditLength: MAX_CHANGED_LINES });
  if (!parts) return [{ start: 0, end: base.length, lines: changed, at: 0 }];
  const edits: Edit[] = [];
  let [start, at] = [0, 0];
  for (const { added, removed, value } of parts) {
    const end = start + (added ? 0 : value.length);
    const last = edits.at(-1);
    const lines = added ? value : [];
    if (added || removed) {
      if (last?.end === start) Object.assign(last, { end, lines: last.lines.concat(lines) });
      else edits.push({ start, end, lines, at });
    }
    [start, at] = [end, at + (removed ? 0 : value.length)];
  }
  return edits;
}

/** The edits must be in order. */
export function applyEdits(base: readonly string[], edits: readonly Omit<Edit, 'at'>[]): string[] {
  const kept = (index: number): string[] => base.slice(edits[index - 1]?.end ?? 0, edits[index]?.start);
  return [...edits.flatMap(({ lines }, index) => kept(index).concat(lines)), ...kept(edits.length)];
}

/** Unlike in `git merge-file`, edits of adjacent lines are separate regions if their order is certain. */
export function changedRegions(base: string[], left: string[], right: string[]): Region[] {
  const leftEdits = new Set(editsBetween(base, left));
  const groups: { start: number; end: number; edits: Edit[] }[] = [];
  for (const edit of [...leftEdits, ...editsBetween(base, right)].sort((a, b) => a.start - b.start || a.end - b.end)) {
    const last = groups.at(-1);
    if (last?.edits.some((earlier) => collide(earlier, edit))) {
      last.edits.push(edit);
      last.end = Math.max(last.end, edit.end);
    } else groups.push({ start: edit.start, end: edit.end, edits: [edit] });
  }
  return groups.map(({ start, end, edits }) => {
    const side = (isLeft: boolean): Side => {
      const own = edits.filter((edit) => leftEdits.has(edit) === isLeft);
      const shifted = own.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
      return { lines: applyEdits(base.slice(start, end), shifted), edits: own };
    };
    return { start, end, left: side(true), right: side(false) };
  });
}

/** Combines the changes of both sides. In a conflict, it takes the left side's lines. */
export function merge(base: string[], left: string[], right: string[]): { lines: string[]; conflicts: Region[] } {
  const regions = changedRegions(base, left, right);
  const edits = regions.map((region) => ({
    ...region,
    ...(region.left.edits.length > 0 ? region.left : region.right),
  }));
  return { lines: applyEdits(base, edits), conflicts: regions.filter(isConflict) };
}

function collide(first: Edit, second: Edit): boolean {
  if (second.start !== first.end) return second.start < first.end;
  const areBothInsertions = first.start === second.end;
  const wouldJoinLines = first.lines.at(-1)?.endsWith('\n') === false;
  // If both add the same line, it may be one change that the two comparisons aligned differently.
  const added = new Set(first.lines);
  return areBothInsertions || wouldJoinLines || second.lines.some((line) => hasWord(line) && added.has(line));
}
