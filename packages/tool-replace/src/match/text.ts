import type { TextEdit } from '@helve/core';

/** The characters of an identifier in most languages. `$` is excluded, so that `name` matches in `$name`. */
const WORD = String.raw`[\p{L}\p{M}\p{N}_]`;
const STARTS_WITH_WORD = new RegExp(`^${WORD}`, 'u');
const ENDS_WITH_WORD = new RegExp(`${WORD}$`, 'u');

/** Finds the edits for one file's text, up to `limit`. */
export type Matcher = (text: string, limit: number) => TextEdit[];

export function textMatcher(pattern: string, replacement: string, { wholeWord }: { wholeWord: boolean }): Matcher {
  // If the pattern starts or ends with a non-word character, as in `.then`, that side needs no word boundary.
  const needsStartBoundary = wholeWord && STARTS_WITH_WORD.test(pattern);
  const needsEndBoundary = wholeWord && ENDS_WITH_WORD.test(pattern);
  return (text, limit) => {
    const edits: TextEdit[] = [];
    for (let start = text.indexOf(pattern); start >= 0 && edits.length < limit; ) {
      const end = start + pattern.length;
      const isInsideWord =
        (needsStartBoundary && ENDS_WITH_WORD.test(text.slice(Math.max(0, start - 2), start))) ||
        (needsEndBoundary && STARTS_WITH_WORD.test(text.slice(end, end + 2)));
      if (!isInsideWord) edits.push({ start, end, text: replacement });
      start = text.indexOf(pattern, isInsideWord ? start + 1 : end);
    }
    return edits;
  };
}
