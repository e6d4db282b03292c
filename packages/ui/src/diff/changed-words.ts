import { diffWordsWithSpace } from 'diff';
import { style } from '../style.ts';
import type { ContentLine, DiffLine } from './parse.ts';

/** Lines that share less than this were rewritten, and marks would only be noise. */
const MIN_SHARED_RATIO = 0.4;
const MAX_EDITS = 40;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it finds style codes
const STYLE_CODE = /(\x1b\[[\d;]*m)/;

/** A line's text in pieces, each of which either changed or did not. */
type Words = { length: number; isChanged: boolean }[];

/** Pairs removed lines with the added lines after them, and compares the words of similar pairs. */
export function findChangedWords(lines: readonly DiffLine[]): Map<DiffLine, Words> {
  const found = new Map<DiffLine, Words>();
  let removed: ContentLine[] = [];
  let paired = 0;
  for (const line of lines) {
    if (line.kind === 'note') continue;
    if (line.kind === 'added') {
      const before = removed[paired];
      const pair = before && comparePair(before.text, line.text);
      paired++;
      if (pair) found.set(before, pair.before).set(line, pair.after);
      continue;
    }
    if (paired > 0 || line.kind !== 'removed') [removed, paired] = [[], 0];
    if (line.kind === 'removed') removed.push(line);
  }
  return found;
}

function comparePair(before: string, after: string): { before: Words; after: Words } | undefined {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MAX_EDITS });
  if (!parts) return undefined;
  const shared = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.trim().length), 0);
  if (shared < MIN_SHARED_RATIO * Math.min(before.trim().length, after.trim().length)) return undefined;
  const without = (other: 'added' | 'removed'): Words =>
    parts
      .filter((part) => !part[other])
      .map(({ value, added, removed }) => ({ length: value.length, isChanged: added || removed }));
  return { before: without('added'), after: without('removed') };
}

/** Marks the changed words in a line that may already have colours. */
export function markWords(styled: string, words: Words): string {
  const pending = words.map((word) => ({ ...word }));
  const mark = (text: string): string => {
    let result = '';
    for (let word = pending[0]; word && text; word = pending[0]) {
      const piece = text.slice(0, word.length);
      result += word.isChanged ? style.marked(piece) : piece;
      text = text.slice(piece.length);
      word.length -= piece.length;
      if (word.length === 0) pending.shift();
    }
    return result + text;
  };
  return styled
    .split(STYLE_CODE)
    .map((piece, at) => (at % 2 ? piece : mark(piece)))
    .join('');
}
