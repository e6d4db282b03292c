// Finds the text that a failed old_string was probably meant to match. It is only ever shown, never edited.

const BUCKETS = 2 ** 16;
const MIN_SHARED = 0.35;
/** The window is longer than the needle by this factor, because the needle may omit some text. */
const WINDOW_FACTOR = 1.2;

/**
 * Slides a window over the text, and keeps the one that shares the most trigrams with it.
 * Whitespace and case are ignored. It takes one pass, however long the text or its lines.
 */
export function findNearest(text: string, needle: string): { start: number; end: number } | undefined {
  const wanted = new Int32Array(BUCKETS);
  let size = 0;
  forEachTrigram(needle, (hash) => {
    add(wanted, hash, 1);
    size++;
  });
  if (size === 0) return undefined;

  const unmatched = wanted.slice();
  const width = Math.ceil(size * WINDOW_FACTOR);
  const window = new Uint16Array(width);
  const starts = new Int32Array(width);
  let seen = 0;
  let shared = 0;
  let best = { shared: 0, start: 0, end: 0 };
  forEachTrigram(text, (hash, start, end) => {
    const slot = seen % width;
    if (seen++ >= width && add(unmatched, window[slot] ?? 0, 1) > 0) shared--;
    if (add(unmatched, hash, -1) >= 0) shared++;
    window[slot] = hash;
    starts[slot] = start;
    if (shared > best.shared) best = { shared, start: starts[seen < width ? 0 : seen % width] ?? 0, end };
  });
  if (best.shared < size * MIN_SHARED) return undefined;

  // The best window ends at its last shared trigram, but may start well before its first.
  let first: number | undefined;
  forEachTrigram(text.slice(best.start, best.end), (hash, start) => {
    if (wanted[hash]) first ??= start;
  });
  return { start: best.start + (first ?? 0), end: best.end };
}

function add(counts: Int32Array, index: number, amount: number): number {
  const sum = (counts[index] ?? 0) + amount;
  counts[index] = sum;
  return sum;
}

function forEachTrigram(text: string, visit: (hash: number, start: number, end: number) => void): void {
  let [first, second, firstAt, secondAt] = [0, 0, -1, -1];
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit <= 0x20) continue;
    const third = unit | 0x20;
    if (firstAt >= 0) visit(Math.imul(first * 961 + second * 65_599 + third, 0x9e3779b1) >>> 16, firstAt, at + 1);
    first = second;
    second = third;
    firstAt = secondAt;
    secondAt = at;
  }
}
