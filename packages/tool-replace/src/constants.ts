export const NAME = 'Replace';

/** The limit on files that are opened because they match the glob and may contain the pattern. */
export const MAX_CANDIDATES = 20_000;
export const MAX_CHANGED_FILES = 1000;
/** The total size of the changed files. Their old and new content stays in memory until all are written. */
export const MAX_CHANGED_BYTES = 128 * 2 ** 20;
export const MAX_REPLACEMENTS = 200_000;

/** The time limit for a regular expression, across all files. */
export const REGEX_BUDGET_MS = 3000;

/** Limits on the text for the model. The result's data contains every file. */
export const MAX_LISTED_FILES = 100;
export const MAX_SHOWN_DIFF = 12_000;

/** How much of a binary file is searched, in order to report that it was skipped. */
export const MAX_BINARY_BYTES = 16 * 2 ** 20;
/** How many skipped files of one kind are named. */
export const MAX_LISTED_SKIPS = 10;
