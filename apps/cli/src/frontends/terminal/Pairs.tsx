import { safeText, style, useColumns } from '@helve/ui';
import { hang, Rows, wrap } from '@helve/ui/internal';
import type { ReactNode } from 'react';
import { widthOf } from './input/layout.ts';

/** Names, each with what is said of it beside it. A name too long for its column gets a row of its own. */
export function Pairs({ pairs }: { pairs: readonly (readonly [name: string, text: string])[] }): ReactNode {
  const columns = useColumns();
  const fitting = pairs.map(([name]) => widthOf(name) + 2).filter((width) => width <= columns * 0.5);
  const width = Math.max(4, ...fitting);
  const rows = pairs.flatMap(([name, text]) => {
    const said = safeText(text)
      .split('\n')
      .flatMap((line) => wrap(line, columns - width));
    const label = style.accent(safeText(name));
    const gap = width - widthOf(name);
    return gap >= 2 ? hang(label + ' '.repeat(gap), said) : [label, ...hang(' '.repeat(width), said)];
  });
  return <Rows rows={rows} />;
}
