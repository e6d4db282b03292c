/** About how many characters of one result the model gets. The runtime cuts the middle out of a longer one. */
export const OUTPUT_LIMIT = 30_000;

/** A cut moves by at most this many characters in order to fall on a line break. */
const MAX_SHIFT = 200;

/** The first `length` UTF-16 units or one fewer, so that no surrogate pair is split. */
export function firstChars(text: string, length: number): string {
  return text.slice(0, isLowSurrogate(text, length) ? length - 1 : length);
}

/** The last `length` UTF-16 units or one fewer, so that no surrogate pair is split. */
export function lastChars(text: string, length: number): string {
  const start = Math.max(0, text.length - length);
  return text.slice(isLowSurrogate(text, start) ? start + 1 : start);
}

/** Keeps the head and tail of a text that is over the limit, with a line between them that ends in `advice`. */
export function truncateMiddle(text: string, advice: string, limit: number = OUTPUT_LIMIT): string {
  if (text.length <= limit) return text;
  let head = firstChars(text, limit >> 1);
  let tail = lastChars(text, limit >> 1);
  const headBreak = head.lastIndexOf('\n');
  if (headBreak >= 0 && head.length - headBreak < MAX_SHIFT) head = head.slice(0, headBreak);
  const tailBreak = tail.indexOf('\n');
  if (tailBreak >= 0 && tailBreak < MAX_SHIFT) tail = tail.slice(tailBreak + 1);
  return `${head}\n[${text.length - head.length - tail.length} characters left out. ${advice}]\n${tail}`;
}

/**
 * How many of the entries fit in `maxLength` characters, with one entry on each line. The first always counts. The
 * default leaves room for a few notes in a result that the runtime does not truncate.
 */
export function countThatFit(entries: readonly string[], maxLength: number = OUTPUT_LIMIT - 1000): number {
  let length = 0;
  const firstOver = entries.findIndex((entry) => {
    length += entry.length + 1;
    return length > maxLength;
  });
  return firstOver < 0 ? entries.length : Math.max(1, firstOver);
}

const isLowSurrogate = (text: string, index: number): boolean => (text.charCodeAt(index) & 0xfc00) === 0xdc00;
