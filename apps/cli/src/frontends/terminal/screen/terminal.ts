import { KeyDecoder, type Keypress } from './keys.ts';
import { CURSOR, Painter, type Size } from './painter.ts';
import { notification, RESTORE_TITLE, SAVE_TITLE, setTitle } from './window.ts';

export interface Frame {
  /** The rows under the transcript. */
  live: string[];
  /** Draw again after this long, even if nothing happens. */
  refreshInMs?: number;
  /** The window's title. */
  title?: string;
}

/** What a terminal shows, and sends its keys to. */
export interface Screen {
  frame(size: Size): Frame;
  press(key: Keypress): void;
}

const BRACKETED_PASTE_ON = '\x1b[?2004h';
const BRACKETED_PASTE_OFF = '\x1b[?2004l';
const CLEAR_SCREEN = '\x1b[H\x1b[2J';
export const FRAME_MS = 16;
/** tmux rewraps at once, but tells a program of a new size only every 250 ms. */
const RESIZE_WAIT_MS = 300;
const MIN_COLUMNS = 20;

/** Controls the keyboard and the screen from `open` to `close`, and restores them however the program ends. */
export class Terminal {
  readonly #decoder = new KeyDecoder();
  #painter = new Painter();
  #screen: Screen | undefined;
  #finished: string[] = [];
  #title: string | undefined;
  #paintedAt = Number.NEGATIVE_INFINITY;
  #frameTimer: Timer | undefined;
  /** While this is set, nothing is drawn. */
  #resizeTimer: Timer | undefined;
  #refreshTimer: Timer | undefined;
  #escapeTimer: Timer | undefined;

  /** The drawable area. The last column stays empty, because terminals differ in what happens when it is filled. */
  get size(): Size {
    const { columns, rows } = windowSize();
    return { columns: Math.max(MIN_COLUMNS, columns - 1), rows: rows - 1 };
  }

  open(screen: Screen): void {
    this.#screen = screen;
    process.stdin.setEncoding('utf8');
    this.#listen('on');
    this.#enterRawMode();
    process.stdin.resume();
    this.#paint();
  }

  /** Removes the live region, and leaves the terminal as it was found. */
  readonly close = (): void => {
    if (!this.#screen) return;
    this.#screen = undefined;
    for (const timer of [this.#frameTimer, this.#resizeTimer, this.#refreshTimer, this.#escapeTimer])
      clearTimeout(timer);
    this.#frameTimer = this.#resizeTimer = undefined;
    this.#listen('off');
    try {
      process.stdout.write(
        `${this.#painter.paint(this.#finished.splice(0), [], windowSize())}${BRACKETED_PASTE_OFF}${CURSOR}`,
      );
      if (this.#title !== undefined) process.stdout.write(RESTORE_TITLE);
      process.stdin.setRawMode(false);
    } catch {
      // The terminal has hung up, so there is nothing to restore.
    }
    this.#title = undefined;
    process.stdin.pause();
  };

  /** Gives the terminal to another program until `run` settles. What is printed meanwhile is shown afterwards. */
  async handOver<Result>(run: () => Promise<Result>): Promise<Result> {
    const screen = this.#screen;
    if (!screen) throw new Error('Another program is already using the terminal.');
    // Outside raw mode, Ctrl+C signals the whole process group, but it is meant for the other program alone.
    const listeners = process.listeners('SIGINT');
    const ignore = (): void => {};
    process.on('SIGINT', ignore);
    for (const listener of listeners) process.off('SIGINT', listener);
    this.close();
    try {
      return await run();
    } finally {
      this.open(screen);
      for (const listener of listeners) process.on('SIGINT', listener);
      process.off('SIGINT', ignore);
    }
  }

  notify(text: string): void {
    process.stdout.write(notification(text));
  }

  /** Adds rows to the terminal's own scrollback. They are not kept here. */
  print(rows: readonly string[]): void {
    for (const row of rows) this.#finished.push(row);
    this.refresh();
  }

  refresh(): void {
    if (!this.#frameTimer) this.#paintAfter(Math.max(0, this.#paintedAt + FRAME_MS - performance.now()));
  }

  #paintAfter(delayMs: number): void {
    if (!this.#screen || this.#resizeTimer) return;
    clearTimeout(this.#frameTimer);
    this.#frameTimer = setTimeout(() => this.#paint(), delayMs);
  }

  #paint(): void {
    clearTimeout(this.#frameTimer);
    clearTimeout(this.#refreshTimer);
    this.#frameTimer = this.#resizeTimer = undefined;
    if (!this.#screen) return;
    const { live, refreshInMs, title } = this.#screen.frame(this.size);
    process.stdout.write(this.#painter.paint(this.#finished.splice(0), live, windowSize()));
    if (title !== undefined && title !== this.#title) {
      process.stdout.write((this.#title === undefined ? SAVE_TITLE : '') + setTitle(title));
      this.#title = title;
    }
    this.#paintedAt = performance.now();
    if (refreshInMs !== undefined) this.#refreshTimer = setTimeout(() => this.refresh(), refreshInMs);
  }

  #listen(verb: 'on' | 'off'): void {
    const events: NodeJS.EventEmitter = process;
    process.stdin[verb]('data', this.#read);
    process.stdin[verb]('end', hangUp)[verb]('error', hangUp);
    process.stdout[verb]('resize', this.#resize);
    events[verb]('SIGTSTP', this.#suspend);
    events[verb]('SIGCONT', this.#enterRawMode);
    events[verb]('exit', this.close);
  }

  readonly #enterRawMode = (): void => {
    // A shell resets the terminal while we are suspended, and setRawMode(true) does nothing if `isRaw` is already true.
    if (process.stdin.isRaw) process.stdin.setRawMode(false);
    process.stdin.setRawMode(true);
    process.stdout.write(BRACKETED_PASTE_ON);
  };

  /**
   * Drawing waits until the size stops changing, because a frame drawn for an outdated size would erase the wrong rows.
   */
  readonly #resize = (): void => {
    clearTimeout(this.#frameTimer);
    clearTimeout(this.#resizeTimer);
    this.#resizeTimer = setTimeout(() => this.#paint(), RESIZE_WAIT_MS);
    this.#painter.resized(windowSize());
  };

  readonly #read = (chunk: string): void => {
    clearTimeout(this.#escapeTimer);
    this.#deliver(this.#decoder.push(chunk));
    const { flushInMs } = this.#decoder;
    if (flushInMs === undefined) return;
    this.#escapeTimer = setTimeout(() => this.#deliver(this.#decoder.flush()), flushInMs);
  };

  #deliver(keys: Keypress[]): void {
    for (const key of keys) {
      if (key.name === 'ctrl+z') this.#suspend();
      else if (key.name === 'ctrl+l') this.#clear();
      else if (key.name !== 'unknown') this.#screen?.press(key);
    }
    // A key does not wait for the next frame.
    if (keys.length > 0) this.#paintAfter(0);
  }

  #clear(): void {
    process.stdout.write(this.#painter.paint([], [], windowSize()) + CLEAR_SCREEN);
    this.#painter = new Painter();
  }

  readonly #suspend = (): void => {
    const screen = this.#screen;
    if (!screen) return;
    this.close();
    // Signal the whole process group, as the terminal would, so that a wrapper such as `bun run` stops too.
    process.kill(0, 'SIGTSTP');
    // This runs after `fg`, or immediately if there is no shell with job control.
    setTimeout(() => this.open(screen), FRAME_MS);
  };
}

/** The terminal can close without sending a signal, as it does under `nohup`. */
const hangUp = (): void => void process.kill(process.pid, 'SIGHUP');

const windowSize = (): Size => ({ columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 });
