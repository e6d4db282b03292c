import { draw, style, useColumns } from '@helve/ui';
import { Box, Text } from 'ink';
import type { ReactNode } from 'react';
import type { Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';
import { type Dialog, MARGIN, titleRow } from './dialog.ts';

/** The rows that `DialogFrame` adds to its children. */
export const FRAME_ROWS = 3;

/** A dialog that is an Ink element. It is rendered again only after a key, a resize or a call to `invalidate`. */
export abstract class InkDialog implements Dialog {
  #drawn: { size: Size; rows: string[] } | undefined;

  /** The element must fit in `size`. Unlike a component, this method may call `draw` to measure a part. */
  protected abstract render(size: Size): ReactNode;
  /** Text that was typed quickly arrives here one character at a time. */
  protected abstract onKey(key: Keypress): void;

  protected invalidate(): void {
    this.#drawn = undefined;
  }

  press(key: Keypress): boolean {
    for (const text of key.name === 'text' ? key.text : [key.text]) this.onKey({ name: key.name, text });
    this.invalidate();
    return true;
  }

  rows(size: Size): string[] {
    if (this.#drawn?.size.columns !== size.columns || this.#drawn.size.rows !== size.rows)
      this.#drawn = { size, rows: draw(this.render(size), size.columns) };
    return this.#drawn.rows;
  }
}

interface DialogFrameProps {
  title: string;
  /** Safe text for the right of the title. */
  note?: string;
  /** Safe text for the row above the hint. */
  status?: string;
  hint: string;
  children: ReactNode;
}

export function DialogFrame({ title, note = '', status, hint, children }: DialogFrameProps): ReactNode {
  return (
    <Box flexDirection="column">
      <Text wrap="truncate">{titleRow(title, note, useColumns())}</Text>
      {children}
      <Box flexDirection="column" paddingLeft={MARGIN.length}>
        <Text wrap="truncate">{status || ' '}</Text>
        <Text wrap="truncate">{style.muted(hint)}</Text>
      </Box>
    </Box>
  );
}
