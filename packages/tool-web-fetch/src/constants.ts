import { OUTPUT_LIMIT } from '@helve/core';

export const NAME = 'WebFetch';

/** Leaves room for the notes, so that the runtime never truncates a page. */
export const PAGE_LENGTH = OUTPUT_LIMIT - 2000;
/** Conversion stops this far past the offset, so that a huge document does not hold up each call. */
export const MAX_LOOKAHEAD = 200_000;
/** How much is shown of a response with an error status. */
export const ERROR_PAGE_LENGTH = 2000;
/** A long response is kept for this time after one of its pages was read. */
export const KEPT_RESPONSE_MS = 5 * 60_000;
export const MAX_KEPT_RESPONSES = 4;
export const MAX_URL_LENGTH = 8000;

export const ACCEPT = 'text/markdown, text/html;q=0.9, */*;q=0.8';
