export const NAME = 'Grep';

/** The number of results on a page, in files or matching lines. */
export const DEFAULT_LIMIT = 250;
export const MAX_LIMIT = 2000;

export const MAX_CONTEXT_LINES = 1000;
export const MAX_PATTERN_LENGTH = 20_000;

export const MAX_LISTED_BINARY_FILES = 5;
