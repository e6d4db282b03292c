import { OUTPUT_LIMIT } from '@helve/core';

export const NAME = 'Read';

export const DEFAULT_LINE_LIMIT = 2000;
export const MAX_LINE_LENGTH = 2000;
/** Leaves room for the notes, so that the runtime never truncates a page. */
export const MAX_PAGE_LENGTH = OUTPUT_LIMIT - 2000;
export const MAX_PDF_PAGES = 20;
