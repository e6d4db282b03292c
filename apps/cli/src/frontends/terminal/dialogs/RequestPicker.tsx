import { firstChars } from '@helve/core';
import { count, safeText, style } from '@helve/ui';
import { truncateRow } from '@helve/ui/internal';
import type { ReactNode } from 'react';
import type { PastRequest } from '../../../agent/conversation/model-context.ts';
import { age, joinWithDots, widthOf } from '../format.ts';
import type { Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import { DialogFrame, FRAME_ROWS, InkDialog } from './ink-dialog.tsx';
import { emphasize, List, ListCursor } from './list.tsx';

/** More than any row can show. */
const MAX_SHOWN_LENGTH = 500;

/** The start of a request, as one safe line. */
export const requestLine = ({ text }: PastRequest): string =>
  safeText(firstChars(text.trim(), MAX_SHOWN_LENGTH).replace(/\s+/g, ' '));

/** Lists a conversation's requests with the newest last, and narrows the list as the user types. */
export class RequestPicker extends InkDialog {
  readonly #all: readonly PastRequest[];
  readonly #close: (request: PastRequest | undefined) => void;
  #search = '';
  #matches: readonly PastRequest[];
  #cursor: ListCursor;

  constructor(requests: readonly PastRequest[], selected: number, close: (request: PastRequest | undefined) => void) {
    super();
    this.#all = this.#matches = requests;
    this.#cursor = new ListCursor(requests.length, selected);
    this.#close = close;
  }

  protected onKey(key: Keypress): void {
    const selected = this.#matches[this.#cursor.index];
    if (key.name === 'escape') this.#close(undefined);
    else if (key.name === 'enter' && selected) this.#close(selected);
    else if (key.name === 'backspace') this.#searchFor(this.#search.replace(/.$/su, ''));
    else if (key.text) this.#searchFor(this.#search + key.text.replace(/\s/g, ' '));
    else this.#cursor.press(key);
  }

  protected render({ rows }: Size): ReactNode {
    const height = Math.max(1, rows - FRAME_ROWS);
    const digits = String(this.#all.length).length;
    const row = (request: PastRequest, columns: number, isSelected: boolean): string => {
      const [number, when] = [String(request.index + 1).padStart(digits), age(request.at)];
      const room = columns - digits - when.length - 4;
      const text = truncateRow(requestLine(request), room);
      const gap = ' '.repeat(Math.max(0, room - widthOf(text)));
      return `${style.muted(number)}  ${emphasize(text, isSelected)}${gap}  ${style.muted(when)}`;
    };
    const search = this.#search && `Search: ${safeText(this.#search)}`;
    return (
      <DialogFrame
        title="Rewind to before a request"
        note={count(this.#all.length, 'request')}
        status={joinWithDots(this.#cursor.position(height), search, !this.#matches.length && 'No request matches.')}
        hint="Enter to choose · Type to search · Esc to cancel"
      >
        <List items={this.#matches} cursor={this.#cursor} height={height} row={row} />
      </DialogFrame>
    );
  }

  #searchFor(search: string): void {
    this.#search = search;
    this.#matches = this.#all.filter(({ text }) => text.toLowerCase().includes(search.toLowerCase()));
    this.#cursor = new ListCursor(this.#matches.length, this.#matches.length - 1);
  }
}
