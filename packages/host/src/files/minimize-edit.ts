// An edit often repeats text that it does not change. Excluding that text preserves its line endings and invalid bytes.
import type { TextEdit } from '@helve/core';
import { lineChanges, splitLines } from './line-changes.ts';

/** Removes the prefix and suffix that the old and new text have in common. */
export function trimEdit(text: string, edit: TextEdit): TextEdit {
  const { start, end, text: next } = edit;
  const shorter = Math.min(end - start, next.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && text.charCodeAt(start + head) === next.charCodeAt(head)) head++;
  if (head > 0 && isInsideSurrogatePair(next, head)) head--;
  while (head + tail < shorter && text.charCodeAt(end - 1 - tail) === next.charCodeAt(next.length - 1 - tail)) tail++;
  if (tail > 0 && isInsideSurrogatePair(next, next.length - tail)) tail--;
  return { start: start + head, end: end - tail, text: next.slice(head, next.length - tail) };
}

/** Splits an edit into smaller ones that exclude the unchanged lines. */
export async function splitEdit(text: string, edit: TextEdit): Promise<TextEdit[]> {
  const old = text.slice(edit.start, edit.end);
  if (!old.includes('\n')) return [edit];
  const lines = splitLines(old);
  const edits: TextEdit[] = [];
  let offset = edit.start;
  let line = 0;
  for (const { start, removed, added } of await lineChanges(old, edit.text)) {
    for (; line < start; line++) offset += lines[line]?.length ?? 0;
    // If the lines correspond one to one, each keeps its own line ending.
    const pairs =
      removed.length === added.length
        ? removed.map((each, index) => [each, added[index]])
        : [[removed.join(''), added.join('')]];
    for (const [from = '', to = ''] of pairs) {
      edits.push({ start: offset, end: offset + from.length, text: to });
      offset += from.length;
    }
    line += removed.length;
  }
  return edits;
}

/** Whether `index` is between the two halves of one character. */
export const isInsideSurrogatePair = (text: string, index: number): boolean =>
  (text.codePointAt(index - 1) ?? 0) > 0xffff;
