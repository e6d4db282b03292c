import type { ReactNode } from 'react';
import { Rows, useColumns } from './draw.tsx';
import { Highlighter } from './highlight.ts';
import { style } from './style.ts';
import { fold, safeText } from './text.ts';

export interface CodeProps {
  code: string;
  /** A name, such as `bash`, or a file's extension. */
  language?: string;
}

/** Code, highlighted, with every character shown. A folded line is marked, so that it cannot pass for two. */
export function Code({ code, language = '' }: CodeProps): ReactNode {
  const columns = useColumns();
  const highlighter = new Highlighter(language);
  const rows = safeText(code.replace(/\n$/, ''))
    .split('\n')
    .flatMap((line) => fold(highlighter.next(line), columns - 2).map((row, at) => (at ? style.muted('↪ ') : '') + row));
  return <Rows rows={rows} />;
}
