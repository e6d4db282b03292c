import { diffWordsWithSpace } from 'diff';
import { style } from '../style.ts';
import { safeText } from '../text.ts';
import type { ContentLine, DiffLine } from './parse.ts';

/** Lines that share less than this were rewritten, and marks would only be noise. */
const MIN_SHARED_RATIO = 0.4;
const MAX_EDITS = 40;

/** Pairs removed lines with the added lines after them. For similar pairs, returns the text with the changes marked. */
export function markChangedWords(lines: readonly DiffLine[]): Map<DiffLine, string> {
  const marked = new Map<DiffLine, string>();
  let removed: ContentLine[] = [];
  let paired = 0;
  for (const line of lines) {
    if (line.kind === 'note') continue;
    if (line.kind === 'added') {
      const before = removed[paired];
      const pair = before && markPair(before.text, line.text);
      paired++;
      if (pair) marked.set(before, pair.before).set(line, pair.after);
      continue;
    }
    if (paired > 0 || line.kind !== 'removed') [removed, paired] = [[], 0];
    if (line.kind === 'removed') removed.push(line);
  }
  return marked;
}

function markPair(before: string, after: string): { before: string; after: string } | undefined {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MAX_EDITS });
  if (!parts) return undefined;
  const shared = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.trim().length), 0);
  if (shared < MIN_SHARED_RATIO * Math.min(before.trim().length, after.trim().length)) return undefined;
  const side = (own: 'added' | 'removed', other: 'added' | 'removed'): string =>
    parts
      .filter((part) => !part[other])
      .map((part) => (part[own] ? style.marked(safeText(part.value)) : safeText(part.value)))
      .join('');
  return { before: side('removed', 'added'), after: side('added', 'removed') };
}
