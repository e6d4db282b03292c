// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are what this file removes

/** Escape sequences that move the cursor to the start of the line. */
const TO_FIRST_COLUMN = /\x1b\[[01]?G|\x1b\[\d{3,}D/g;
/** Matches titles and links, colours and cursor movements, and short escape sequences, in that order. */
const ESCAPE = /\x1b[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b\[[0-?]*[ -/]*[@-~]?|\x1b[ -/]*[0-~]?/g;
const CURSOR_UP = /\x1b\[(\d*)[AF]/g;
const CONTROL = /[\x01-\x08\x0b-\x1f\x7f-\x9f]/g;
const ANY_CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f]/;

/** Returns the text that a terminal would finally show, without colours or anything that was overwritten. */
export function plainText(raw: string): string {
  if (!ANY_CONTROL.test(raw)) return raw;
  const lines: string[] = [];
  for (const line of raw.split('\n')) {
    let start = 0;
    for (const move of line.matchAll(CURSOR_UP)) {
      lines.length = Math.max(0, lines.length - Number(move[1] || 1));
      start = move.index + move[0].length;
    }
    lines.push(finalText(line.slice(start)));
  }
  return lines.join('\n');
}

function finalText(line: string): string {
  const versions = line.replace(TO_FIRST_COLUMN, '\r').replace(ESCAPE, '').split('\r');
  const last = versions.findLast((version) => version !== '') ?? '';
  // NUL separates the names that `find -print0` and `git -z` print, so it is shown rather than removed.
  return applyBackspaces(last).replace(CONTROL, '').replaceAll('\0', '␀');
}

function applyBackspaces(text: string): string {
  if (!text.includes('\b')) return text;
  const kept: string[] = [];
  for (const character of text) {
    if (character === '\b') kept.pop();
    else kept.push(character);
  }
  return kept.join('');
}
