// biome-ignore-all lint/suspicious/noControlCharactersInRegex: this is where escape sequences are written and refused

import { safeText } from '@helve/ui';
import { clip } from '@helve/ui/internal';
import stringWidth from 'string-width';

export interface Size {
  columns: number;
  rows: number;
}

/** Marks where in a live row the cursor stands. It takes no room. */
export const CURSOR = '\x1b[?25h';

const BEGIN = '\x1b[?2026h\x1b[?25l';
const END = '\x1b[?2026l';
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';
const ERASE_ROW = '\x1b[2K';
const ERASE_BELOW = '\x1b[J';
/** From the second column, or at the top of the screen tmux would copy the region into scrollback. */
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
  /** The widths of the old live rows that a smaller window pushed into scrollback. A larger one brings them back. */
  #stranded: number[] = [];

  /** Gives what to write. A live region too tall for the screen loses its top, which could never be erased. */
  paint(finished: readonly string[], live: readonly string[], size: Size): string {
    if (this.#isResized) this.#rewrap(size);
    if (finished.length > 0 || live.length === 0) this.#stranded = [];
    const region = live.length === 0 ? [''] : live.slice(-Math.max(1, size.rows - 1));
    const marked = region.findIndex((row) => row.includes(CURSOR));
    const column = stringWidth(region[marked]?.split(CURSOR)[0] ?? '');
    const shown = region.map((row) => clip(onlyStyled(row.replace(CURSOR, '')), size.columns - 1));
    // With no cursor to show, it waits on the last row, where all terminals agree on how rewrapping moves it.
    const cursor = { row: marked >= 0 ? marked : shown.length - 1, column };

    const kept = finished.length > 0 ? [] : this.#shown;
    const changed = shown.map((row, at) => (row === kept[at] && at < shown.length - 1 ? '' : ERASE_ROW + row));
    const output = [
      `${BEGIN}${up(this.#cursor.row)}\r`,
      finished.length > 0 ? `${ERASE_REGION}${finished.map(onlyStyled).join('\r\n')}\r\n` : '',
      // A live row must take one row, even where the terminal thinks an emoji wider than we do.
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

  /** Works out where the region starts now that the terminal has rewrapped it, and has it all drawn afresh. */
  #rewrap({ columns, rows }: Size): void {
    const heightOf = (width: number): number => (rewraps() ? Math.max(1, Math.ceil(width / columns)) : 1);
    const above = [...this.#stranded, ...this.#shown.slice(0, this.#cursor.row).map((row) => stringWidth(row))];
    // Some terminals rewrap the cursor's own row and some cut it. The region's blank first row absorbs the doubt.
    const wraps = Math.max(0, heightOf(this.#cursor.column + 1) - 2);
    const row = above.reduce((sum, width) => sum + heightOf(width), wraps);
    // Only whole rows count, since to count one too many would erase a row of the transcript.
    let offScreen = row - (rows - 1);
    this.#stranded = [];
    for (const width of above) {
      offScreen -= heightOf(width);
      if (offScreen >= 0) this.#stranded.push(width);
    }
    this.#cursor = { row, column: 0 };
    this.#shown = [];
    this.#isResized = false;
  }
}

/** Nearly every terminal does. These two cut long rows instead. */
const rewraps = ({ TERM = '', XTERM_VERSION } = process.env): boolean =>
  TERM !== 'linux' && !(XTERM_VERSION && TERM.startsWith('xterm'));

const up = (rows: number): string => (rows > 0 ? `\x1b[${rows}A` : '');

/** The last line of defence: whatever a view lets through, only styles reach the terminal. */
function onlyStyled(row: string): string {
  const allowed = (code: string): string => (process.env.NO_COLOR && COLOUR.test(code) ? '' : code);
  return row
    .split(STYLE)
    .map((piece, at) => (at % 2 ? allowed(piece) : safeText(piece).replaceAll('\n', ' ')))
    .join('');
}
