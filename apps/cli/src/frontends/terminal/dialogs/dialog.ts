import { style } from '@helve/ui';
import { labelledRule, singleRow } from '../format.ts';
import type { Keypress } from '../screen/keys.ts';
import type { Size } from '../screen/painter.ts';

/** A dialog replaces the input until it is answered or closed. */
export interface Dialog {
  /** Returns at most `size.rows` rows. While `acceptsKeys` is false, the dialog should look inactive. */
  rows(size: Size, acceptsKeys: boolean): string[];
  /**
   * Returns false if the key was not used. With `mayBeTyping`, letters may belong to a message and are not shortcuts.
   */
  press(key: Keypress, mayBeTyping: boolean): boolean;
}

/** Makes a dialog that calls `close` with its outcome. */
export type DialogFactory<Outcome> = (close: (outcome: Outcome) => void) => Dialog;

export const MARGIN = '  ';

/** The horizontal rule is left out if the title and the note leave no room for it. */
export function titleRow(title: string, note: string, columns: number, tone: 'accent' | 'warning' = 'accent'): string {
  return labelledRule(style.strong(title), note, columns, style[tone]) ?? `${style.strong(title)} ${note}`;
}

const MAX_SUBAGENT_COLUMNS = 28;

/** Names the subagent that a question comes from. */
export const askedBy = (subagent: string): string => `subagent: ${singleRow(subagent, MAX_SUBAGENT_COLUMNS)}`;
