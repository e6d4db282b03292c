export const NAME = 'Edit';

/** With `replace_all`. Each one costs memory until the change is made. */
export const MAX_REPLACEMENTS = 1_000_000;
/** Past this many, an error no longer counts the matches. */
export const MAX_COUNTED = 100;
/** How many places an error names. */
export const MAX_LISTED_LINES = 10;

/** The most that an error quotes of the nearest text. */
export const EXCERPT = { lines: 30, lineLength: 300 };
