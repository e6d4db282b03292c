import type { ReactNode } from 'react';
import { Rows, useColumns } from './draw.tsx';
import { linesOf } from './excerpt.ts';
import { style } from './style.ts';
import { hangingIndent, safeText, wrap } from './text.ts';

export interface ProseProps {
  text: string;
  tone?: keyof typeof style;
  /** Goes before the first row; the others are indented to match. */
  marker?: string;
}

const INDENT_OR_DASH = /^ *(- )?/;

/** Untrusted text, made safe and wrapped between words. Wrapped rows line up with their line's indentation or dash. */
export function Prose(props: ProseProps): ReactNode {
  return <Rows rows={proseRows(props, useColumns())} />;
}

/** The rows of `Prose`, without the cost of an Ink layout. */
export function proseRows({ text, tone, marker = '' }: ProseProps, width: number): string[] {
  const columns = width - marker.length;
  const rows = linesOf(text).flatMap((line) => {
    const safe = safeText(line);
    const lead = INDENT_OR_DASH.exec(safe)?.[0].slice(0, columns >> 1) ?? '';
    return hangingIndent(lead, wrap(safe.slice(lead.length), columns - lead.length));
  });
  return hangingIndent(marker, rows).map((row) => (tone ? style[tone](row) : row));
}
