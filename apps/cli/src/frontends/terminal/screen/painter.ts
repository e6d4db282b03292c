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

/** How long output and the news of a resize may take to pass each other, through tmux or ssh or on a busy machine. */
export const IN_TRANSIT_MS = 1000;

interface Resize {
  /** When the first change of size was reported. */
  at: number;
  /** The widest of the sizes that were reported since. */
  maxColumns: number;
}

/**
 * Writes finished rows once, and keeps a live region under them, redrawing only the rows that changed.
 * Ink's own painter is not used: it leaves stale rows behind when a narrower window rewraps the region.
 */
export class Painter {
  readonly #now: () => number;
  #shown: { text: string; writtenAt: number }[] = [];
  #cursor = { row: 0, column: 0 };
  #resize: Resize | undefined;
  /** The widths of old live rows that were pushed into scrollback when the window shrank. They return when it grows. */
  #rowsInScrollback: number[] = [];

  constructor(now = (): number => performance.now()) {
    this.#now = now;
  }

  /**
   * Returns the output to write. A live region taller than the screen is cut at the top, which could not be erased
   * later.
   */
  paint(finished: readonly string[], live: readonly string[], size: Size): string {
    if (this.#resize) this.#rewrap(size, this.#resize);
    if (finished.length > 0 || live.length === 0) this.#rowsInScrollback = [];
    const region = live.length === 0 ? [''] : live.slice(-Math.max(1, size.rows - 1));
    const marked = region.findIndex((row) => row.includes(CURSOR));
    const column = stringWidth(region[marked]?.split(CURSOR)[0] ?? '');
    const shown = region.map((row) => truncateRow(keepOnlyStyles(row.replace(CURSOR, '')), size.columns - 1));
    // A hidden cursor is left on the last row, where all terminals move it the same way when they rewrap.
    const cursor = { row: marked >= 0 ? marked : shown.length - 1, column };

    const kept = finished.length > 0 ? [] : this.#shown;
    const changed = shown.map((row, at) => (row === kept[at]?.text && at < shown.length - 1 ? '' : ERASE_ROW + row));
    const output = [
      `${BEGIN}${up(this.#cursor.row)}\r`,
      finished.length > 0 ? `${ERASE_REGION}${finished.map(keepOnlyStyles).join('\r\n')}\r\n` : '',
      // Wrapping is off so that a live row takes one row, even if the terminal draws an emoji wider than we measure it.
      `${WRAP_OFF}${changed.join('\r\n')}${ERASE_BELOW}${WRAP_ON}`,
      `${up(shown.length - 1 - cursor.row)}\x1b[${column + 1}G${marked >= 0 ? CURSOR : ''}${END}`,
    ];
    this.#shown = shown.map((text, at) => (text === kept[at]?.text ? kept[at] : { text, writtenAt: this.#now() }));
    this.#cursor = cursor;
    return output.join('');
  }

  resized({ columns }: Size): void {
    this.#resize ??= { at: this.#now(), maxColumns: columns };
    this.#resize.maxColumns = Math.max(this.#resize.maxColumns, columns);
  }

  /**
   * Finds where the region starts after the terminal has rewrapped it, and forces a full redraw. Counting a row too
   * many would erase finished output, and one too few only leaves a stale row, so a doubtful wrap is not counted.
   */
  #rewrap({ columns: lastColumns, rows }: Size, resize: Resize): void {
    // A recent row may have reached the terminal after the resize, in which case it was cut and not wrapped.
    const isRecent = ({ writtenAt }: { writtenAt: number }): boolean => resize.at - writtenAt < IN_TRANSIT_MS;
    const widths = this.#shown.map((row) => (isRecent(row) ? 0 : stringWidth(row.text)));
    // It may also have overwritten part of an older row, which then did not wrap again as the window narrowed further.
    const columns = this.#shown.some(isRecent) ? resize.maxColumns : lastColumns;
    const heightOf = (width: number): number => (rewraps() ? Math.max(1, Math.ceil(width / columns)) : 1);
    const above = [...this.#rowsInScrollback, ...widths.slice(0, this.#cursor.row)];
    // Some terminals rewrap the cursor's own row and some cut it. The region's first row is blank, so an error of one
    // row does no harm.
    const wraps = widths[this.#cursor.row] ? Math.max(0, heightOf(this.#cursor.column + 1) - 2) : 0;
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
    this.#resize = undefined;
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
