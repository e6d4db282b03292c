import { style } from '@helve/ui';
import { ruled } from '../format.ts';
import type { Key } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';

/** Something that takes the input's place until it is answered or closed. */
export interface Dialog {
  /** At most `size.rows` of them. Until it is armed it takes no keys, and shows as much. */
  rows(size: Size, isArmed: boolean): string[];
  /** False if the key means nothing here. `mayBeTyping`: a letter could be part of a message, so it is no shortcut. */
  press(key: Key, mayBeTyping: boolean): boolean;
}

/** Makes a dialog that calls `close` with its outcome. */
export type DialogFactory<Outcome> = (close: (outcome: Outcome) => void) => Dialog;

export const MARGIN = '  ';

/** Where the note does not fit, the rule goes. */
export function titleRow(title: string, note: string, columns: number, tone: 'accent' | 'warning' = 'accent'): string {
  return ruled(style.strong(title), note, columns, style[tone]) ?? `${style.strong(title)} ${note}`;
}
