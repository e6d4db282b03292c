import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

const HIDDEN = /[^\P{Cc}\n]|[\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB\u{10FFFD}]/gu;
/** Emoji and several scripts are spelt with these, so they are left alone after a character that is not ASCII. */
const JOINERS = new Set(['\u200C', '\u200D', '\uFE0E', '\uFE0F']);
const CONTROL_PICTURES = 0x2400;

/**
 * Makes any text safe to print, and hides none of it: an escape becomes `␛`, and an invisible or
 * direction-changing character becomes its code, as in `<U+202E>`. Line breaks stay; a tab is four spaces.
 */
export function safeText(text: string): string {
  return text.replace(HIDDEN, (character, offset: number) => {
    if (character === '\t') return '    ';
    if (JOINERS.has(character) && text.charCodeAt(offset - 1) > 0x7f) return character;
    const code = character.codePointAt(0) ?? 0;
    if (code < 0x20) return String.fromCharCode(CONTROL_PICTURES + code);
    return `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
  });
}

/** Breaks one line of styled text into rows, between words where it can. */
export function wrap(line: string, columns: number): string[] {
  return fits(line, columns) ? [line] : wrapAnsi(line, Math.max(2, columns), { hard: true }).split('\n');
}

/** Breaks one line of styled code into rows, between words where it can, keeping every space. */
export function wrapCode(line: string, columns: number): string[] {
  if (fits(line, columns)) return [line];
  return wrapAnsi(line, Math.max(2, columns), { hard: true, trim: false }).split('\n');
}

/** Cuts one line of styled text to fit, with an ellipsis where it was cut. */
export function truncateRow(line: string, columns: number, position: 'start' | 'end' = 'end'): string {
  return fits(line, columns) ? line : cliTruncate(line, Math.max(1, columns), { position });
}

/** Puts `marker` before the first row, and lines the others up under it. */
export function hangingIndent(marker: string, rows: readonly string[]): string[] {
  const indent = ' '.repeat(stringWidth(marker));
  return rows.map((row, index) => (index === 0 ? marker : indent) + row);
}

/** `1 file`, `2,048 files`. */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ',')} ${amount === 1 ? singular : plural}`;
}

const fits = (line: string, columns: number): boolean => line.length * 2 <= columns || stringWidth(line) <= columns;
