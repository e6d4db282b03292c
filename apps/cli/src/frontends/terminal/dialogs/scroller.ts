import { style } from '@helve/ui';
import type { Key } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';

/** A window on rows that may be far more than fit. They are laid out once for each width. */
export class Scroller {
  readonly #layOut: (columns: number) => string[];
  #content = { columns: 0, rows: [] as string[] };
  #top = 0;
  #height = 1;

  constructor(layOut: (columns: number) => string[]) {
    this.#layOut = layOut;
  }

  press({ name }: Key): boolean {
    const page = Math.max(1, this.#height - 1);
    const all = this.#content.rows.length;
    const distances: Record<string, number> = { up: -1, down: 1, pageup: -page, pagedown: page, home: -all, end: all };
    this.#scrollBy(distances[name] ?? 0);
    return name in distances;
  }

  allRows(columns: number): string[] {
    if (this.#content.columns !== columns) this.#content = { columns, rows: this.#layOut(columns) };
    return this.#content.rows;
  }

  /** If they do not all fit, the last row says where the window is, and ends in `hint`. */
  rows({ columns, rows }: Size, hint: string): string[] {
    const all = this.allRows(columns);
    this.#height = all.length <= rows ? rows : Math.max(1, rows - 1);
    this.#scrollBy(0);
    const shown = all.slice(this.#top, this.#top + this.#height);
    if (shown.length === all.length) return shown;
    const bottom = this.#top + shown.length;
    const place = `${bottom < all.length ? '↓' : '↑'} ${this.#top + 1}–${bottom} of ${all.length}`;
    return [...shown, style.accent(place) + style.muted(` · ${hint}`)];
  }

  #scrollBy(distance: number): void {
    this.#top = Math.max(0, Math.min(this.#top + distance, this.#content.rows.length - this.#height));
  }
}
