/**
 * Whether `text` consists of the pieces in order, with anything between them. Unlike a regular expression, it never
 * backtracks.
 */
export function matchesPieces(pieces: readonly string[], text: string): boolean {
  const first = pieces[0] ?? '';
  if (pieces.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces.slice(1, -1)) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  const last = pieces.at(-1) ?? '';
  return text.length - at >= last.length && text.endsWith(last);
}

/** `*` stands for any text. */
export const matchesWildcard = (pattern: string, text: string): boolean => matchesPieces(pattern.split('*'), text);
