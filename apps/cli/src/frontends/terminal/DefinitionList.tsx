import { safeText, style, useColumns } from '@helve/ui';
import { hangingIndent, Rows, wrap } from '@helve/ui/internal';
import type { ReactNode } from 'react';
import { widthOf } from './input/wrapping.ts';

/** Two columns: names and their descriptions. A name that is too long for its column gets a row of its own. */
export function DefinitionList({
  entries,
}: {
  entries: readonly (readonly [name: string, text: string])[];
}): ReactNode {
  const columns = useColumns();
  const fitting = entries.map(([name]) => widthOf(name) + 2).filter((width) => width <= columns * 0.5);
  const width = Math.max(4, ...fitting);
  const rows = entries.flatMap(([name, text]) => {
    const description = safeText(text)
      .split('\n')
      .flatMap((line) => wrap(line, columns - width));
    const label = style.accent(safeText(name));
    const gap = width - widthOf(name);
    return gap >= 2
      ? hangingIndent(label + ' '.repeat(gap), description)
      : [label, ...hangingIndent(' '.repeat(width), description)];
  });
  return <Rows rows={rows} />;
}
