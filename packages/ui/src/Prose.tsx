import type { ReactNode } from 'react';
import { Rows, useColumns } from './draw.tsx';
import { linesOf } from './excerpt.ts';
import { style } from './style.ts';
import { hang, safeText, wrap } from './text.ts';

export interface ProseProps {
  text: string;
  tone?: keyof typeof style;
  /** Goes before the first row; the others are indented to match. */
  marker?: string;
}

const LEAD = /^ *(- )?/;

/** Sentences from anywhere, made safe and wrapped between words. A line keeps its indentation, and hangs under its dash. */
export function Prose({ text, tone, marker = '' }: ProseProps): ReactNode {
  const columns = useColumns() - marker.length;
  const rows = linesOf(text).flatMap((line) => {
    const safe = safeText(line);
    const lead = LEAD.exec(safe)?.[0].slice(0, columns >> 1) ?? '';
    return hang(lead, wrap(safe.slice(lead.length), columns - lead.length));
  });
  return <Rows rows={hang(marker, rows).map((row) => (tone ? style[tone](row) : row))} />;
}
