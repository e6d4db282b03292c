import { count, style } from '@helve/ui';
import { proseRows, Rows, truncateRow } from '@helve/ui/internal';
import type { ReactNode } from 'react';
import { joinWithDots, shownPath } from '../format.ts';
import type { Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import { MARGIN } from './dialog.ts';
import { DialogFrame, FRAME_ROWS, InkDialog } from './ink-dialog.tsx';
import { emphasize, List, ListCursor } from './list.tsx';

const BOXES = { kept: '[keep] ', empty: '[    ] ' };
const REASON = 'These files changed while a command ran that did not name them. If you saved one yourself, keep it.';

/** Lets the user choose the files that an undo or a rewind leaves as they are. */
export class KeepPicker extends InkDialog {
  readonly #verb: 'undo' | 'rewind';
  readonly #paths: readonly string[];
  readonly #close: (kept: string[] | undefined) => void;
  readonly #cursor: ListCursor;
  #kept = new Set<string>();

  constructor(verb: 'undo' | 'rewind', paths: readonly string[], close: (kept: string[] | undefined) => void) {
    super();
    this.#verb = verb;
    this.#paths = paths;
    this.#close = close;
    this.#cursor = new ListCursor(paths.length);
  }

  protected onKey(key: Keypress): void {
    const path = this.#paths[this.#cursor.index] ?? '';
    if (key.name === 'escape') this.#close(undefined);
    else if (key.name === 'enter') this.#close([...this.#kept]);
    else if (key.text === 'a') this.#kept = new Set(this.#kept.size < this.#paths.length ? this.#paths : []);
    else if (key.text !== ' ' && key.text !== 'k') this.#cursor.press(key);
    else if (!this.#kept.delete(path)) this.#kept.add(path);
  }

  protected render({ columns, rows }: Size): ReactNode {
    const reason = [...proseRows({ text: REASON, marker: MARGIN }, columns), ''];
    const height = Math.max(1, rows - FRAME_ROWS - reason.length);
    const row = (path: string, room: number, isSelected: boolean): string => {
      const box = this.#kept.has(path) ? style.good(BOXES.kept) : style.muted(BOXES.empty);
      return box + emphasize(truncateRow(shownPath(path), room - BOXES.kept.length, 'start'), isSelected);
    };
    return (
      <DialogFrame
        title="Are any of these changes yours?"
        note={count(this.#paths.length, 'file')}
        status={joinWithDots(this.#cursor.position(height), this.#kept.size > 0 && `${this.#kept.size} kept`)}
        hint={`Space to keep · a keeps all · Enter to ${this.#verb} the rest · Esc to cancel`}
      >
        <Rows rows={reason} />
        <List items={this.#paths} cursor={this.#cursor} height={height} row={row} />
      </DialogFrame>
    );
  }
}
