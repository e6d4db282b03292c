// biome-ignore-all lint/suspicious/noControlCharactersInRegex: this is where escape sequences are written and refused

import { safeText } from '@helve/ui';
import { truncateRow } from '@helve/ui/internal';
import stringWidth from 'string-width';

export interface Size {
  columns: number;
  rows: number;
}

/** Marks the cursor's position in a live row. It has no width. */
export const CURSOR = '\x1b[?25h';

const BEGIN = '\x1b[?2026h\x1b[?25l';
const END = '\x1b[?2026l';
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';
const ERASE_ROW = '\x1b[2K';
const ERASE_BELOW = '\x1b[J';
/**
 * Erases from the second column, because at the top of the screen tmux would otherwise copy the region to scrollback.
 */
const ERASE_REGION = `${ERASE_ROW}\x1b[C${ERASE_BELOW}\r`;
const STYLE = /(\x1b\[[\d;]*m)/;
const COLOUR = /^\x1b\[(3\d|4\d|9[0-7]|10[0-7])[;m]/;

/**
 * Writes finished rows once, and keeps a live region under them, redrawing only the rows that changed.
 * Ink's own painter is not used: it leaves stale rows behind when a narrower window rewraps the region.
 */
export class Painter {
  #shown: string[] = [];
  #cursor = { row: 0, column: 0 };
  #isResized = false;
  /** The widths of old live rows that were pushed into scrollback when the window shrank. They return when it grows. */
  #rowsInScrollback: number[] = [];

  /**
   * Returns the output to write. A live region taller than the screen is cut at the top, which could not be erased
   * later.
   */
  paint(finished: readonly string[], live: readonly string[], size: Size): string {
    if (this.#isResized) this.#rewrap(size);
    if (finished.length > 0 || live.length === 0) this.#rowsInScrollback = [];
    const region = live.length === 0 ? [''] : live.slice(-Math.max(1, size.rows - 1));
    const marked = region.findIndex((row) => row.includes(CURSOR));
    const column = stringWidth(region[marked]?.split(CURSOR)[0] ?? '');
    const shown = region.map((row) => truncateRow(keepOnlyStyles(row.replace(CURSOR, '')), size.columns - 1));
    // A hidden cursor is left on the last row, where all terminals move it the same way when they rewrap.
    const cursor = { row: marked >= 0 ? marked : shown.length - 1, column };

    const kept = finished.length > 0 ? [] : this.#shown;
    const changed = shown.map((row, at) => (row === kept[at] && at < shown.length - 1 ? '' : ERASE_ROW + row));
    const output = [
      `${BEGIN}${up(this.#cursor.row)}\r`,
      finished.length > 0 ? `${ERASE_REGION}${finished.map(keepOnlyStyles).join('\r\n')}\r\n` : '',
      // Wrapping is off so that a live row takes one row, even if the terminal draws an emoji wider than we measure it.
      `${WRAP_OFF}${changed.join('\r\n')}${ERASE_BELOW}${WRAP_ON}`,
      `${up(shown.length - 1 - cursor.row)}\x1b[${column + 1}G${marked >= 0 ? CURSOR : ''}${END}`,
    ];
    this.#shown = shown;
    this.#cursor = cursor;
    return output.join('');
  }

  resized(): void {
    this.#isResized = true;
  }

  /** Finds where the region starts after the terminal has rewrapped it, and forces a full redraw. */
  #rewrap({ columns, rows }: Size): void {
    const heightOf = (width: number): number => (rewraps() ? Math.max(1, Math.ceil(width / columns)) : 1);
    const above = [...this.#rowsInScrollback, ...this.#shown.slice(0, this.#cursor.row).map((row) => stringWidth(row))];
    // Some terminals rewrap the cursor's own row and some cut it. The region's first row is blank, so an error of one
    // row does no harm.
    const wraps = Math.max(0, heightOf(this.#cursor.column + 1) - 2);
    const row = above.reduce((sum, width) => sum + heightOf(width), wraps);
    // Only whole rows are counted, because counting one too many would erase a row of the transcript.
    let offScreen = row - (rows - 1);
    this.#rowsInScrollback = [];
    for (const width of above) {
      offScreen -= heightOf(width);
      if (offScreen >= 0) this.#rowsInScrollback.push(width);
    }
    this.#cursor = { row, column: 0 };
    this.#shown = [];
    this.#isResized = false;
  }
}

/** Nearly every terminal rewraps long rows on a resize. The Linux console and xterm cut them instead. */
const rewraps = ({ TERM = '', XTERM_VERSION } = process.env): boolean =>
  TERM !== 'linux' && !(XTERM_VERSION && TERM.startsWith('xterm'));

const up = (rows: number): string => (rows > 0 ? `\x1b[${rows}A` : '');

/** Escapes everything except style codes, in case a view has let unsafe text through. */
function keepOnlyStyles(row: string): string {
  const allowed = (code: string): string => (process.env.NO_COLOR && COLOUR.test(code) ? '' : code);
  return row
    .split(STYLE)
    .map((piece, at) => (at % 2 ? allowed(piece) : safeText(piece).replaceAll('\n', ' ')))
    .join('');
}
