import { style } from '@helve/ui';
import type { Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';

/** A scrolling view of a list of rows. The rows are rendered once for each width. */
export class Scroller {
  readonly #render: (columns: number) => string[];
  #content = { columns: 0, rows: [] as string[] };
  #top = 0;
  #height = 1;

  constructor(render: (columns: number) => string[]) {
    this.#render = render;
  }

  press({ name }: Keypress): boolean {
    const page = Math.max(1, this.#height - 1);
    const all = this.#content.rows.length;
    const distances: Record<string, number> = { up: -1, down: 1, pageup: -page, pagedown: page, home: -all, end: all };
    this.#scrollBy(distances[name] ?? 0);
    return name in distances;
  }

  /** Renders the rows again when they are next shown. */
  invalidate(): void {
    this.#content.columns = 0;
  }

  allRows(columns: number): string[] {
    if (this.#content.columns !== columns) this.#content = { columns, rows: this.#render(columns) };
    return this.#content.rows;
  }

  /** If the rows do not all fit, the last one shows the scroll position and `hint`. */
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
