export const START_DEADLINE_MS = 10_000;
export const LARGEST_MESSAGE = 64 * 2 ** 20;
export const TOO_LARGE = 'It sent a message of more than 64 MB.';
export const MOST_PAGES = 1000;
export const LONGEST_DESCRIPTION = 4000;
/** Characters of JSON. A schema is sent with every request, so one such tool could fill the context. */
export const LARGEST_SCHEMA = 100_000;
/** Characters of JSON. A result's data is held and printed whole, unlike its text. */
export const LARGEST_DATA = 1_000_000;
export const MOST_IMAGES = 20;
