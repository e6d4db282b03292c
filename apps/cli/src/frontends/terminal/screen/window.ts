// The escape sequences for the window's title, and for notifications.

import { firstChars } from '@helve/core';
import { safeText } from '@helve/ui';

const MAX_TEXT_LENGTH = 200;
const BELL = '\x07';

const command = (code: string, text: string): string =>
  `\x1b]${code};${firstChars(safeText(text).replace(/\s/g, ' '), MAX_TEXT_LENGTH)}\x1b\\`;

export const setTitle = (text: string): string => command('0', text);
export const SAVE_TITLE = '\x1b[22;0t';
/** The title is cleared first, for terminals that cannot restore one. */
export const RESTORE_TITLE = `${setTitle('')}\x1b[23;0t`;

/** A desktop notification if the terminal is known to show them, and otherwise the bell. */
export function notification(text: string, { TERM = '', TERM_PROGRAM = '', TMUX, STY } = process.env): string {
  // A multiplexer inherits the outer terminal's variables, but passes on only the bell.
  if (TMUX || STY) return BELL;
  if (TERM === 'xterm-kitty') return command('99;', text);
  if (TERM.startsWith('foot')) return command('777;notify;Helve', text);
  return ['iTerm.app', 'WezTerm', 'ghostty'].includes(TERM_PROGRAM) ? command('9', text) : BELL;
}
