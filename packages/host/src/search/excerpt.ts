const MAX_LINE_BYTES = 500;
/** How much of a long line is shown before its match. */
const LEAD_BYTES = 150;

/** Decodes a line and replaces its control characters. A long line is cut to the part around byte `focus`. */
export function excerpt(line: Buffer, focus: number): string {
  const length = line.at(-1) === 13 ? line.length - 1 : line.length;
  const start = characterStart(line, Math.max(0, Math.min(focus - LEAD_BYTES, length - MAX_LINE_BYTES)));
  const end = length - start > MAX_LINE_BYTES ? characterStart(line, start + MAX_LINE_BYTES) : length;
  const text = line.toString('utf8', start, end).replace(/[^\P{Cc}\t]/gu, '\uFFFD');
  if (focus > length && start > 0) return `[a very long line, with a match at byte ${focus}]`;
  return `${start > 0 ? '[…] ' : ''}${text}${end < length ? ' […]' : ''}`;
}

/** Skips UTF-8 continuation bytes, so that no character is split. */
function characterStart(bytes: Buffer, index: number): number {
  let start = index;
  while (index > 0 && start < index + 3 && ((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
  return start;
}
