export const NAME = 'Replace';

/** Files that are opened, because the glob names them and they may hold the pattern. */
export const MAX_CANDIDATES = 20_000;
export const MAX_CHANGED_FILES = 1000;
/** Of all the files that change. Old and new content are both held until every one is written. */
export const MAX_CHANGED_BYTES = 128 * 2 ** 20;
export const MAX_REPLACEMENTS = 200_000;

/** The time that a regular expression has for all files together. */
export const REGEX_BUDGET_MS = 3000;

/** What the model is shown. The data has every file. */
export const MAX_LISTED_FILES = 100;
export const MAX_SHOWN_DIFF = 12_000;
