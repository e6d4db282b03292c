import type { ReactNode } from 'react';
import { Rows, useColumns } from '../draw.tsx';
import { BRIEF_LINE_LENGTH, omittedLinesRow } from '../excerpt.ts';
import { style } from '../style.ts';
import { safeText, wrapCode } from '../text.ts';
import { findChangedWords, markWords } from './changed-words.ts';
import { type ContentLine, type DiffLine, isContent, parseDiff } from './parse.ts';
import { highlightLines } from './syntax.ts';

export interface DiffProps {
  /** A unified diff of one file or many. */
  diff: string;
  /** Show about this many rows at most. The default is all of them. */
  limit?: number;
  /** Show each file's name above its changes. The default is true. */
  names?: boolean;
  /** Lines that get a `!` in the margin, as indexes into `diff.split('\n')`. */
  flagged?: readonly number[];
}

const plain = (text: string): string => text;

/** Added code has its syntax colours, so context is dimmed to set it apart, and removed code is all red. */
const LINE_STYLES = {
  added: { sign: '+', gutter: style.good, text: style.good, code: plain },
  removed: { sign: '-', gutter: style.bad, text: style.bad, code: style.bad },
  context: { sign: ' ', gutter: style.muted, text: plain, code: style.muted },
};

/** A diff with line numbers and syntax colour, and the changed words marked. */
export function Diff({ diff, limit = Number.POSITIVE_INFINITY, names = true, flagged }: DiffProps): ReactNode {
  const columns = useColumns();
  const all = parseDiff(diff).filter((line) => names || line.kind !== 'file');
  const lines = all.slice(0, limit);
  const content = lines.filter(isContent);
  prepareForDisplay(content, Number.isFinite(limit));
  const digits = String(content.reduce((most, line) => Math.max(most, line.number), 0)).length;
  const flags = new Set(flagged);
  const changedWords = findChangedWords(lines);
  const highlighted = highlightLines(lines);

  const rowsOf = (line: DiffLine, index: number): string[] => {
    if (line.kind === 'gap') return [style.muted('⋮'.padStart(digits))];
    if (line.kind === 'note') return wrapCode(style.muted(safeText(line.text)), columns);
    if (line.kind === 'file') return [...(index ? [''] : []), ...wrapCode(style.strong(safeText(line.text)), columns)];
    const { sign, gutter, text, code } = LINE_STYLES[line.kind];
    const paint = highlighted.has(line) ? code : text;
    const marked = markWords(highlighted.get(line) ?? line.text, changedWords.get(line) ?? []);
    const flag = flags.has(line.index) ? style.marked('!') : ' ';
    return wrapCode(marked, columns - digits - 3).map(
      (row, at) => `${gutter(`${(at ? '' : String(line.number)).padStart(digits)}${flag}${sign}`)} ${paint(row)}`,
    );
  };

  const rows: string[] = [];
  let shown = 0;
  for (const line of lines) {
    if (rows.length >= limit) break;
    for (const row of rowsOf(line, shown++)) rows.push(row);
  }
  return <Rows rows={shown < all.length ? [...rows, omittedLinesRow(all.length - shown)] : rows} />;
}

/** `+3 -1`: how many lines a change adds and removes. */
export const lineCounts = ({ added, removed }: { added: number; removed: number }): string => `+${added} -${removed}`;

/** Makes the text safe, hides carriage returns if every line has one, and cuts very long lines in a brief diff. */
function prepareForDisplay(lines: ContentLine[], isBrief: boolean): void {
  const isCrlf = lines.every((line) => line.text.endsWith('\r'));
  for (const line of lines) {
    if (isCrlf) line.text = line.text.slice(0, -1);
    if (isBrief && line.text.length > BRIEF_LINE_LENGTH) line.text = `${line.text.slice(0, BRIEF_LINE_LENGTH)}…`;
    line.text = safeText(line.text);
  }
}
