import { stripVTControlCharacters } from 'node:util';
import type { ReactNode } from 'react';
import { Rows, useColumns } from './draw.tsx';
import { BRIEF_LINE_LENGTH, linesOf, omittedLinesRow } from './excerpt.ts';
import { style } from './style.ts';
import { safeText, truncateRow, wrapCode } from './text.ts';

export interface OutputProps {
  text: string;
  /** Show at most this many lines, each truncated to one row. The default is all of the text. */
  limit?: number;
  /** Which end the limit keeps. */
  keep?: 'head' | 'tail';
}

/** What a program printed, without its colours. */
export function Output({ text, limit, keep = 'head' }: OutputProps): ReactNode {
  const columns = useColumns();
  const lines = linesOf(text.trimEnd());
  const clean = (line: string): string => safeText(stripVTControlCharacters(line));
  if (limit === undefined) return <Rows rows={lines.flatMap((line) => wrapCode(clean(line), columns))} />;

  // A note about one hidden line would take as much room as the line.
  const hidden = lines.length > limit + 1 ? lines.length - limit : 0;
  const kept = keep === 'head' ? lines.slice(0, lines.length - hidden) : lines.slice(hidden);
  const rows = kept.map((line) => style.muted(truncateRow(clean(line.slice(0, BRIEF_LINE_LENGTH)), columns)));
  if (hidden === 0) return <Rows rows={rows} />;
  return (
    <Rows rows={keep === 'head' ? [...rows, omittedLinesRow(hidden)] : [omittedLinesRow(hidden, 'earlier'), ...rows]} />
  );
}
