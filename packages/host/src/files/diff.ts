// Builds a unified diff from known edits. Only the lines that they touch are compared, so the time is linear.
import type { FileDiff, TextEdit } from '@helve/core';
import { lineChanges, splitLines } from './line-changes.ts';

const CONTEXT_LINES = 3;
const MAX_DIFF_LENGTH = 200_000;
const MAX_LINE_LENGTH = 2000;

/** Consecutive changed lines, with their offset and zero-based line number in the old text. */
interface ChangedBlock {
  offset: number;
  line: number;
  removed: string[];
  added: string[];
}

export async function diffOf(path: string, text: string, edits: readonly TextEdit[]): Promise<FileDiff> {
  const shown: ChangedBlock[] = [];
  const counts = { added: 0, removed: 0 };
  let length = 0;
  let line = 0;
  let counted = 0;
  for (const region of touchedLines(text, edits)) {
    let offset = region.start;
    let skipped = 0;
    for (const { start, removed, added } of await lineChanges(text.slice(region.start, region.end), region.text)) {
      counts.added += added.length;
      counts.removed += removed.length;
      if (length > MAX_DIFF_LENGTH) continue;
      for (; skipped < start; skipped++) offset = lineEnd(text, offset);
      for (; counted < offset; line++) counted = lineEnd(text, counted);
      shown.push({ offset, line, removed, added });
      for (const each of [...removed, ...added]) length += Math.min(each.length, MAX_LINE_LENGTH) + 1;
    }
  }
  const diff = shown.length > 0 ? `--- ${path}\n+++ ${path}\n${formatHunks(text, shown)}` : '';
  if (diff.length > MAX_DIFF_LENGTH) {
    return {
      path,
      diff: `${diff.slice(0, diff.lastIndexOf('\n', MAX_DIFF_LENGTH))}\n\\ The rest of this diff is too long to show\n`,
      ...counts,
      warning: `Only the start of the diff of ${path} is shown. The whole change is +${counts.added} -${counts.removed} lines.`,
    };
  }
  const hasLongLine = shown.some(({ removed, added }) => removed.some(isLong) || added.some(isLong));
  const warning = `Changed lines of ${path} are too long to show whole, and may differ in more than is shown.`;
  return { path, diff, ...counts, ...(hasLongLine && { warning }) };
}

/** Widens the edits to whole lines, and joins those that share a line. */
function* touchedLines(text: string, edits: readonly TextEdit[]): Generator<TextEdit> {
  let region: TextEdit | undefined;
  let copied = 0;
  const close = (open: TextEdit): TextEdit => ({ ...open, text: open.text + text.slice(copied, open.end) });
  for (const edit of edits) {
    if (region && edit.start >= region.end && text[region.end - 1] === '\n') {
      yield close(region);
      region = undefined;
    }
    if (!region) {
      copied = lineStart(text, edit.start);
      region = { start: copied, end: copied, text: '' };
    }
    region.text += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
    if (edit.end >= region.end) region.end = lineEnd(text, edit.end);
  }
  if (region) yield close(region);
}

function formatHunks(text: string, blocks: ChangedBlock[]): string {
  const groups: [ChangedBlock, ...ChangedBlock[]][] = [];
  let previousEnd = -Infinity;
  for (const block of blocks) {
    if (block.line - previousEnd > CONTEXT_LINES * 2) groups.push([block]);
    else groups.at(-1)?.push(block);
    previousEnd = block.line + block.removed.length;
  }

  let shift = 0;
  const formatted = groups.map((group) => {
    let { offset, line } = group[0];
    for (let step = 0; step < CONTEXT_LINES && line > 0; step++, line--) offset = lineStart(text, offset - 1);
    const header = { old: 0, next: 0 };
    let body = '';
    const show = (sign: ' ' | '-' | '+', lines: string[], focus = 0): void => {
      if (sign !== '+') header.old += lines.length;
      if (sign !== '-') header.next += lines.length;
      for (const [index, each] of lines.entries()) {
        if (sign !== '+') offset += each.length;
        if (body.length <= MAX_DIFF_LENGTH) body += sign + formatLine(each, index === 0 ? focus : 0);
      }
    };
    for (const block of group) {
      const focus = firstDifference(block.removed[0], block.added[0]);
      show(' ', splitLines(text.slice(offset, block.offset)));
      show('-', block.removed, focus);
      show('+', block.added, focus);
    }
    let end = offset;
    for (let step = 0; step < CONTEXT_LINES; step++) end = lineEnd(text, end);
    show(' ', splitLines(text.slice(offset, end)));
    const ranges = `-${range(line, header.old)} +${range(line + shift, header.next)}`;
    shift += header.next - header.old;
    return `@@ ${ranges} @@\n${body}`;
  });
  return formatted.join('');
}

/** Formats one line. A very long line is reduced to the part around `focus`. */
function formatLine(line: string, focus: number): string {
  const end = line.endsWith('\n') ? '' : '\n\\ No newline at end of file\n';
  if (!isLong(line)) return line + end;
  const from = Math.max(0, focus - MAX_LINE_LENGTH / 10);
  const to = from + MAX_LINE_LENGTH;
  return `${from > 0 ? '…' : ''}${line.slice(from, to).toWellFormed()}${to < line.length ? '…\n' : end}`;
}

function firstDifference(a = '', b = ''): number {
  let index = 0;
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return index;
}

const isLong = (line: string): boolean => line.length > MAX_LINE_LENGTH;
const range = (line: number, count: number): string => `${count === 0 ? line : line + 1},${count}`;
const lineStart = (text: string, offset: number): number => (offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1);
const lineEnd = (text: string, offset: number): number => text.indexOf('\n', offset) + 1 || text.length;
