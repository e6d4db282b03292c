import { style, useColumns } from '@helve/ui';
import { Rows } from '@helve/ui/internal';
import type { ReactNode } from 'react';
import { directionOf, type Keypress } from '../screen/keys.ts';
import { MARGIN } from './dialog.ts';

/** The selected row of a list, and the part of the list that is visible. */
export class ListCursor {
  readonly length: number;
  #index = 0;
  #top = 0;
  #height = 1;

  constructor(length: number, index = 0) {
    this.length = length;
    this.moveTo(index);
  }

  get index(): number {
    return this.#index;
  }

  /** `3 of 120` if some rows are not visible. */
  position(height: number): string {
    return this.length > height ? style.accent(`↑/↓ ${this.#index + 1} of ${this.length}`) : '';
  }

  moveTo(index: number): void {
    this.#index = Math.max(0, Math.min(index, this.length - 1));
  }

  /** Returns false if the key does not move it. */
  press(key: Keypress): boolean {
    const distances: Record<string, number> = {
      pageup: -this.#height,
      pagedown: this.#height,
      home: -this.length,
      end: this.length,
    };
    const distance = directionOf(key) ?? distances[key.name];
    if (distance) this.moveTo(this.#index + distance);
    return distance !== undefined;
  }

  /** Scrolls as little as it takes to show the selected row, and returns the first visible index. */
  scrollIntoView(height: number): number {
    this.#height = height;
    this.#top = Math.max(0, this.#index - height + 1, Math.min(this.#top, this.#index, this.length - height));
    return this.#top;
  }
}

interface ListProps<Item> {
  items: readonly Item[];
  cursor: ListCursor;
  height: number;
  /** Returns safe text that fits in `columns`. */
  row(item: Item, columns: number, isSelected: boolean): string;
}

/** Renders only the visible rows, so a long list is as quick as a short one. */
export function List<Item>({ items, cursor, height, row }: ListProps<Item>): ReactNode {
  const columns = useColumns() - MARGIN.length;
  const top = cursor.scrollIntoView(height);
  const rows = items.slice(top, top + height).map((item, at) => {
    const isSelected = top + at === cursor.index;
    return (isSelected ? style.accent('❯ ') : MARGIN) + row(item, columns, isSelected);
  });
  return <Rows rows={rows} />;
}

export const emphasize = (text: string, isSelected: boolean): string =>
  isSelected ? style.accent(style.strong(text)) : text;
