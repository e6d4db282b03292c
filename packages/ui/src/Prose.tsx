import type { ReactNode } from 'react';
import { Rows, useColumns } from './draw.tsx';
import { linesOf } from './excerpt.ts';
import { style } from './style.ts';
import { hang, safeText, wrap } from './text.ts';

interface ProseProps {
  text: string;
  tone?: keyof typeof style;
  /** Goes before the first row; the others are indented to match. */
  marker?: string;
}

/** Sentences from anywhere, made safe and wrapped between words. A line keeps its indentation. */
export function Prose({ text, tone, marker = '' }: ProseProps): ReactNode {
  const columns = useColumns() - marker.length;
  const rows = linesOf(text).flatMap((line) => {
    const safe = safeText(line);
    const indent = ' '.repeat(Math.min(safe.length - safe.trimStart().length, columns >> 1));
    return hang(indent, wrap(safe.trimStart(), columns - indent.length));
  });
  return <Rows rows={hang(marker, rows).map((row) => (tone ? style[tone](row) : row))} />;
}
