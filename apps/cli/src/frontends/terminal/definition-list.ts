import { safeText, style } from '@helve/ui';
import { hangingIndent, wrap } from '@helve/ui/internal';
import { widthOf } from './format.ts';

export type Definition = readonly [name: string, text: string];

/** Two columns: names and their descriptions. A name that is too long for its column gets a row of its own. */
export function definitionRows(entries: readonly Definition[], columns: number): string[] {
  const fitting = entries.map(([name]) => widthOf(name) + 2).filter((width) => width <= columns * 0.5);
  const width = Math.max(4, ...fitting);
  return entries.flatMap(([name, text]) => {
    const description = safeText(text)
      .split('\n')
      .flatMap((line) => wrap(line, columns - width));
    const label = style.accent(safeText(name));
    const gap = width - widthOf(name);
    return gap >= 2
      ? hangingIndent(label + ' '.repeat(gap), description)
      : [label, ...hangingIndent(' '.repeat(width), description)];
  });
}
