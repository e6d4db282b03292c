import { style } from '@helve/ui';
import type { Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import { type Choice, Choices } from './choices.ts';
import { type Dialog, MARGIN, titleRow } from './dialog.ts';
import { Scroller } from './scroller.ts';

interface MenuOptions {
  title: string;
  /** Safe text for the right of the title. */
  note?: string;
  tone?: 'accent' | 'warning';
  /** The main content, which scrolls. */
  body?(columns: number): string[];
  /** Stays visible under the body. If it is too long for that, it is shown at the top of the body instead. */
  pinned?(columns: number): string[];
  choices: readonly Choice[];
  selected?: number;
  hint: string;
  /** Esc was pressed. */
  cancel(): void;
}

/** The title, the blank row under the body, and the hint. */
const FRAME_ROWS = 3;

/** Many laptops have no page keys, so the left and right arrows scroll too. */
const PAGE_KEYS: Record<string, string> = { left: 'pageup', right: 'pagedown' };

/** A dialog with a title, a scrolling body and a list of choices. */
export class Menu implements Dialog {
  readonly #options: MenuOptions;
  readonly #choices: Choices;
  readonly #bodies: Record<'alone' | 'withPinned', Scroller>;
  #body: Scroller;

  constructor(options: MenuOptions) {
    const { body = () => [], pinned = () => [] } = options;
    this.#options = options;
    this.#choices = new Choices(options.choices, options.selected);
    this.#bodies = {
      alone: new Scroller(body),
      withPinned: new Scroller((columns) => [...pinned(columns), '', ...body(columns)]),
    };
    this.#body = this.#bodies.alone;
  }

  press(key: Keypress, mayBeTyping: boolean): boolean {
    if (key.name === 'escape') {
      this.#options.cancel();
      return true;
    }
    return this.#choices.press(key, mayBeTyping) || this.#body.press({ ...key, name: PAGE_KEYS[key.name] ?? key.name });
  }

  rows({ columns, rows }: Size, acceptsKeys: boolean): string[] {
    const { title, note = '', tone, hint } = this.#options;
    const inner = columns - MARGIN.length;
    const pinned = this.#options.pinned?.(inner) ?? [];
    const fitsPinned = pinned.length <= rows / 4;
    const kept = fitsPinned ? spaced(pinned) : [];
    this.#body = fitsPinned ? this.#bodies.alone : this.#bodies.withPinned;
    // The choices get half of the rows, or more if the body does not need them.
    const spare = rows - this.#body.allRows(inner).length - kept.length - FRAME_ROWS;
    const choices = this.#choices.rows({ columns, rows: Math.max(1, rows >> 1, spare) }, acceptsKeys);
    const under = [...kept, ...choices, acceptsKeys ? MARGIN + style.muted(hint) : ''];
    const body = this.#body.rows(
      { columns: inner, rows: Math.max(1, rows - under.length - 2) },
      '←/→ or PgUp/PgDn scrolls',
    );
    return [titleRow(title, note, columns, tone), ...spaced(body), ...under];
  }
}

const spaced = (rows: string[]): string[] => (rows.length > 0 ? [...rows.map((row) => MARGIN + row), ''] : []);
