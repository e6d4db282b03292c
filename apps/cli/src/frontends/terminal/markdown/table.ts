import { style } from '@helve/ui';
import { wrap } from '@helve/ui/internal';
import stringWidth from 'string-width';
import { renderInline } from './inline.ts';

const GAP = '  ';
const MIN_COLUMN_WIDTH = 6;

/** Draws the lines of a table. Wide columns wrap. If the table still does not fit, each record becomes a list. */
export function renderTable(lines: readonly string[], columns: number): string[] {
  const [head = [], divider = [], ...body] = lines.map(cellsOf);
  const titles = head.map((cell) => style.strong(renderInline(cell)));
  const records = body.map((cells) => cells.map(renderInline));
  const widths = fitWidths([titles, ...records], columns);
  if (!widths) {
    const listed = records.flatMap((cells) => ['', ...cells.map((cell, at) => `${titles[at] ?? ''}: ${cell}`)]);
    return (records.length > 0 ? listed.slice(1) : titles).flatMap((line) => wrap(line, columns));
  }

  const rowsOf = (cells: string[]): string[] => {
    const wrapped = widths.map((width, at) => wrap(cells[at] ?? '', width));
    return Array.from({ length: Math.max(...wrapped.map((rows) => rows.length)) }, (_, row) =>
      widths
        .map((width, at) => pad(wrapped[at]?.[row] ?? '', width, /^-+:$/.test(divider[at] ?? '')))
        .join(GAP)
        .trimEnd(),
    );
  };
  return [
    ...rowsOf(titles),
    style.muted(widths.map((width) => '─'.repeat(width)).join(GAP)),
    ...records.flatMap(rowsOf),
  ];
}

/** The lexer's own cells are not used, because it drops the text of cells that have no header. */
function cellsOf(line: string): string[] {
  const inside = line.trim().replace(/^\||(?<!\\)\|$/g, '');
  // Models rarely escape the pipe in `a | b`, and they use <br> to break a line in a cell.
  const escaped = inside.replace(/`[^`]*`|<br ?\/?>/g, (part) =>
    part[0] === '`' ? part.replace(/\\?\|/g, '\\|') : ' ',
  );
  return escaped.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll('\\|', '|'));
}

/** Narrows the widest columns until the table fits. */
function fitWidths(records: string[][], columns: number): number[] | undefined {
  const widths: number[] = [];
  for (const cells of records) {
    for (const [at, cell] of cells.entries()) widths[at] = Math.max(widths[at] ?? 1, stringWidth(cell));
  }
  const room = columns - GAP.length * (widths.length - 1);
  for (let cap = columns; cap >= MIN_COLUMN_WIDTH; cap--) {
    const capped = widths.map((width) => Math.min(width, cap));
    if (capped.reduce((sum, width) => sum + width) <= room) return capped;
  }
  return undefined;
}

function pad(cell: string, width: number, isRightAligned: boolean): string {
  const space = ' '.repeat(Math.max(0, width - stringWidth(cell)));
  return isRightAligned ? space + cell : cell + space;
}
