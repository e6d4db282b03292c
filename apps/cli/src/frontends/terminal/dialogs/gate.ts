import { setTimeout } from 'node:timers/promises';
import type { Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import type { Dialog, DialogFactory } from './dialog.ts';

/** A question appears once no key has been pressed for this long. The wait is longer if a message is half written. */
const QUIET_MS = { idle: 300, typing: 1000 };
/** Nobody reads a question this quickly, so an earlier key was meant for something else. */
const KEY_DELAY_MS = 200;

interface PendingQuestion {
  dialog: Dialog;
  shownAt?: number;
}

/**
 * Decides which dialog is on the screen, and ensures that a key typed before a question appeared never answers it. A
 * question waits for a pause in typing, and is hidden again if the user continues to type.
 */
export class DialogGate {
  readonly #isTyping: () => boolean;
  readonly #now: () => number;
  readonly #questions: PendingQuestion[] = [];
  #opened: Dialog | undefined;
  #lastKeyAt = Number.NEGATIVE_INFINITY;
  /** When a key last went to the input. */
  #lastTypedAt = Number.NEGATIVE_INFINITY;

  constructor(isTyping: () => boolean, now = (): number => performance.now()) {
    this.#isTyping = isTyping;
    this.#now = now;
  }

  get hasQuestion(): boolean {
    return this.#questions.length > 0;
  }

  /** Whether a dialog that the user asked for is open. */
  get isOpen(): boolean {
    return this.#opened !== undefined;
  }

  /** Queues a question that the user did not expect. Resolves to undefined if `signal` aborts. */
  ask<Outcome>(make: DialogFactory<Outcome>, signal?: AbortSignal): Promise<Outcome | undefined> {
    if (signal?.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const close = (outcome?: Outcome): void => {
        signal?.removeEventListener('abort', withdraw);
        this.#questions.splice(this.#questions.indexOf(asked), 1);
        resolve(outcome);
      };
      const withdraw = (): void => close();
      const asked: PendingQuestion = { dialog: make(close) };
      this.#questions.push(asked);
      signal?.addEventListener('abort', withdraw);
    });
  }

  /** Shows a command's dialog. It waits while a message is being typed, so that it does not take its letters as keys. */
  async open<Outcome>(make: DialogFactory<Outcome>): Promise<Outcome> {
    while (this.#isTyping() && this.#now() - this.#lastTypedAt < QUIET_MS.typing) await setTimeout(KEY_DELAY_MS);
    return this.openNow(make);
  }

  /** Shows the dialog that a key opens. */
  openNow<Outcome>(make: DialogFactory<Outcome>): Promise<Outcome> {
    return new Promise((resolve) => {
      this.#opened = make((outcome) => {
        this.#opened = undefined;
        resolve(outcome);
      });
    });
  }

  /** Returns false if the key should go to the input. */
  press(key: Keypress): boolean {
    const [asked] = this.#questions;
    this.#lastKeyAt = this.#now();
    if (asked && this.#acceptsKeys(asked)) {
      if (asked.dialog.press(key, this.#isTyping())) return true;
      if (!key.text) return key.name !== 'ctrl+c';
    }
    if (asked) asked.shownAt = undefined;
    if (!this.#opened) {
      this.#lastTypedAt = this.#lastKeyAt;
      return false;
    }
    this.#opened.press(key.name === 'ctrl+c' ? { ...key, name: 'escape' } : key, false);
    return true;
  }

  /** Returns undefined if no dialog is visible. */
  rows(size: Size): string[] | undefined {
    const [asked] = this.#questions;
    const isQuiet = this.#now() - this.#lastKeyAt >= QUIET_MS[this.#isTyping() ? 'typing' : 'idle'];
    if (!asked || (asked.shownAt === undefined && !isQuiet)) return this.#opened?.rows(size, true);
    const rows = asked.dialog.rows(size, this.#acceptsKeys(asked));
    // The time is taken after drawing, which may be slow, so that keys pressed during it do not answer the question.
    asked.shownAt ??= this.#now();
    return rows;
  }

  #acceptsKeys({ shownAt }: PendingQuestion): boolean {
    return shownAt !== undefined && this.#now() - shownAt >= KEY_DELAY_MS;
  }
}
