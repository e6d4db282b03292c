import { firstChars, lastChars } from '@helve/core';
import { count } from '@helve/ui';

const LINES = { head: 9, tail: 3 };
const LENGTH = { head: 1500, tail: 500 };

/** Keeps the start and end of a long prompt, so that a paste does not fill the transcript. */
export function promptExcerpt(text: string): string {
  const lines = text.split('\n');
  const hidden = lines.length - LINES.head - LINES.tail;
  if (hidden > 1) lines.splice(LINES.head, hidden, `… ${count(hidden, 'more line')}`);
  const kept = lines.join('\n');
  return kept.length > LENGTH.head + LENGTH.tail
    ? `${firstChars(kept, LENGTH.head)} … ${lastChars(kept, LENGTH.tail)}`
    : kept;
}
