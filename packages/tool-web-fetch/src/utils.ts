import { type FetchResponse, firstChars, pluralize } from '@helve/core';
import { MAX_LOOKAHEAD } from './constants.ts';

interface Excerpt {
  text: string;
  start: number;
  end: number;
  hasMore: boolean;
  /** Absent if the conversion stopped before the end. */
  totalLength?: number;
}

/** All control characters but the tab and the line feed. A terminal could act on them. */
const CONTROL_CHARACTERS = /[^\P{Cc}\t\n]/gu;

/** Takes up to `length` characters of the response's text from `start`, and ends at a line break if one is near. */
export async function excerptOf(
  response: FetchResponse,
  { start, length }: { start: number; length: number },
  signal: AbortSignal,
): Promise<Excerpt> {
  const { convert } = await import('./convert/convert.ts');
  let all = '';
  let isComplete = true;
  for await (const piece of convert(response)) {
    signal.throwIfAborted();
    isComplete = all.length < start + MAX_LOOKAHEAD;
    if (!isComplete) break;
    all += piece.replace(CONTROL_CHARACTERS, '');
  }
  let text = firstChars(all.slice(start), length);
  const hasMore = start + text.length < all.length;
  const lineEnd = text.lastIndexOf('\n') + 1;
  if (hasMore && lineEnd > length * 0.9) text = text.slice(0, lineEnd);
  return { text, start, end: start + text.length, hasMore, ...(isComplete && { totalLength: all.length }) };
}

/** Says what is left to read, or why there is nothing. */
export function positionNote({ text, start, end, hasMore, totalLength }: Excerpt): string | undefined {
  if (hasMore)
    return `Characters ${start}-${end}${totalLength ? ` of ${totalLength}` : ''}. Continue with offset ${end}.`;
  if (text.trim()) return undefined;
  if (start > 0) return `The text has ${pluralize(totalLength ?? 0, 'character')}, so offset ${start} is past its end.`;
  return 'The page has no text. It may need JavaScript, which is not run.';
}

/** A note is put in brackets, so that it is not mistaken for the page's text. */
export const bracketed = (note: string | false | undefined): string => (note ? `[${note}]` : '');
