import type { Key } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import type { Dialog, DialogFactory } from './dialog.ts';

/** A question waits for this much quiet at the keyboard: longer if a message is half written. */
const QUIET_MS = { idle: 300, typing: 1000 };
/** Nobody reads a question this quickly, so a key that comes sooner was meant for something else. */
const ARMING_MS = 200;

interface Asked {
  dialog: Dialog;
  shownAt?: number;
}

/**
 * Decides which dialog is on the screen, and sees to it that a key typed before a question appeared never answers it.
 * A question waits for a pause in the typing, and typing on puts it aside again.
 */
export class DialogGate {
  readonly #isTyping: () => boolean;
  readonly #now: () => number;
  readonly #asked: Asked[] = [];
  #opened: Dialog | undefined;
  #lastKeyAt = Number.NEGATIVE_INFINITY;

  constructor(isTyping: () => boolean, now = (): number => performance.now()) {
    this.#isTyping = isTyping;
    this.#now = now;
  }

  get hasQuestion(): boolean {
    return this.#asked.length > 0;
  }

  /** Asks something that the user did not expect. Gives undefined if `signal` withdraws it. */
  ask<Outcome>(make: DialogFactory<Outcome>, signal?: AbortSignal): Promise<Outcome | undefined> {
    if (signal?.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const close = (outcome?: Outcome): void => {
        signal?.removeEventListener('abort', withdraw);
        this.#asked.splice(this.#asked.indexOf(asked), 1);
        resolve(outcome);
      };
      const withdraw = (): void => close();
      const asked: Asked = { dialog: make(close) };
      this.#asked.push(asked);
      signal?.addEventListener('abort', withdraw);
    });
  }

  /** Shows what the user just asked for, at once. */
  open<Outcome>(make: DialogFactory<Outcome>): Promise<Outcome> {
    return new Promise((resolve) => {
      this.#opened = make((outcome) => {
        this.#opened = undefined;
        resolve(outcome);
      });
    });
  }

  /** False if the key is for the input. */
  press(key: Key): boolean {
    const [asked] = this.#asked;
    this.#lastKeyAt = this.#now();
    if (asked && this.#isArmed(asked)) {
      if (asked.dialog.press(key, this.#isTyping())) return true;
      if (!key.text) return key.name !== 'ctrl+c';
    }
    if (asked) asked.shownAt = undefined;
    if (!this.#opened) return false;
    this.#opened.press(key.name === 'ctrl+c' ? { ...key, name: 'escape' } : key, false);
    return true;
  }

  /** Undefined if no dialog is to be seen. */
  rows(size: Size): string[] | undefined {
    const [asked] = this.#asked;
    const isQuiet = this.#now() - this.#lastKeyAt >= QUIET_MS[this.#isTyping() ? 'typing' : 'idle'];
    if (!asked || (asked.shownAt === undefined && !isQuiet)) return this.#opened?.rows(size, true);
    const rows = asked.dialog.rows(size, this.#isArmed(asked));
    // After the layout, which may be slow: keys that piled up meanwhile are still too early.
    asked.shownAt ??= this.#now();
    return rows;
  }

  #isArmed({ shownAt }: Asked): boolean {
    return shownAt !== undefined && this.#now() - shownAt >= ARMING_MS;
  }
}
