import type { ReactNode } from 'react';
import { Rows, useColumns } from './draw.tsx';
import { Highlighter } from './highlight.ts';
import { style } from './style.ts';
import { safeText, wrapCode } from './text.ts';

export interface CodeProps {
  code: string;
  /** A name, such as `bash`, or a file's extension. */
  language?: string;
}

/**
 * Highlighted code with every character visible. A wrapped line is marked, so that it is not mistaken for two lines.
 */
export function Code({ code, language = '' }: CodeProps): ReactNode {
  const columns = useColumns();
  const highlighter = new Highlighter(language);
  const rows = safeText(code.replace(/\n$/, ''))
    .split('\n')
    .flatMap((line) =>
      wrapCode(highlighter.next(line), columns - 2).map((row, at) => (at ? style.muted('↪ ') : '') + row),
    );
  return <Rows rows={rows} />;
}
