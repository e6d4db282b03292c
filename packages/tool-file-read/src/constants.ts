export const NAME = 'Read';

export const DEFAULT_LINE_LIMIT = 2000;
export const MAX_LINE_LENGTH = 2000;
/** Below the runtime's output limit of 30,000, with room for the notes, so that a page is never truncated. */
export const MAX_PAGE_LENGTH = 28_000;
export const MAX_PDF_PAGES = 20;
