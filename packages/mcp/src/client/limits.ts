export const START_DEADLINE_MS = 10_000;
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
export const MESSAGE_TOO_LARGE = 'It sent a message of more than 64 MB.';
export const MAX_TOOL_PAGES = 1000;
export const MAX_DESCRIPTION_LENGTH = 4000;
/** Characters of JSON. A schema is sent with every request, so one such tool could fill the context. */
export const MAX_SCHEMA_LENGTH = 100_000;
/** Characters of JSON. A result's data is held and printed whole, unlike its text. */
export const MAX_DATA_LENGTH = 1_000_000;
export const MAX_IMAGES = 20;
