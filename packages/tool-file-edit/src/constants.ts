export const NAME = 'Edit';

/** The limit for `replace_all`. Each replacement uses memory until the file is written. */
export const MAX_REPLACEMENTS = 1_000_000;
/** An error stops counting matches at this number. */
export const MAX_COUNTED_MATCHES = 100;
/** The number of line numbers that an error lists. */
export const MAX_LISTED_LINES = 10;

/** Limits on how much of the most similar text an error quotes. */
export const EXCERPT = { lines: 30, lineLength: 300 };
