import { clip, safeText, style } from '@helve/ui';
import stringWidth from 'string-width';
import type { Key } from '../terminal/keys.ts';
import type { Size } from '../terminal/painter.ts';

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

/** `── Title ───────── note ──` */
export function titleRow(title: string, note: string, columns: number, tone: 'accent' | 'warning' = 'accent'): string {
  const start = `${style[tone]('──')} ${style.strong(safeText(title))} `;
  const end = note && ` ${clip(note, Math.max(8, columns - stringWidth(start) - 6))} ${style[tone]('──')}`;
  return start + style[tone]('─'.repeat(Math.max(0, columns - stringWidth(start + end)))) + end;
}
