import type { TextEdit } from '@helve/core';

/** What identifiers are made of in most languages. `$` is left out, so that `name` matches in `$name`. */
const WORD = String.raw`[\p{L}\p{M}\p{N}_]`;
const STARTS_WITH_WORD = new RegExp(`^${WORD}`, 'u');
const ENDS_WITH_WORD = new RegExp(`${WORD}$`, 'u');

/** Finds the edits for one file's text, up to `limit`. */
export type Matcher = (text: string, limit: number) => TextEdit[];

export function textMatcher(pattern: string, replacement: string, { wholeWord }: { wholeWord: boolean }): Matcher {
  // An edge that is not a word character, as in `.then`, needs no boundary.
  const guardsStart = wholeWord && STARTS_WITH_WORD.test(pattern);
  const guardsEnd = wholeWord && ENDS_WITH_WORD.test(pattern);
  return (text, limit) => {
    const edits: TextEdit[] = [];
    for (let start = text.indexOf(pattern); start >= 0 && edits.length < limit; ) {
      const end = start + pattern.length;
      const isInsideWord =
        (guardsStart && ENDS_WITH_WORD.test(text.slice(Math.max(0, start - 2), start))) ||
        (guardsEnd && STARTS_WITH_WORD.test(text.slice(end, end + 2)));
      if (!isInsideWord) edits.push({ start, end, text: replacement });
      start = text.indexOf(pattern, isInsideWord ? start + 1 : end);
    }
    return edits;
  };
}
