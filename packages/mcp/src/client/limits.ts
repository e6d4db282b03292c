export const START_DEADLINE_MS = 10_000;
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
export const MESSAGE_TOO_LARGE = 'It sent a message of more than 64 MB.';
export const MAX_PAGES = 1000;
/** Prompts or resources. A server may list a whole database, and a resource can be read without being listed. */
export const MAX_LISTED_ITEMS = 1000;
export const MAX_INSTRUCTIONS_LENGTH = 4000;
/** Prompts and resources are optional, so a server that never lists them must still offer its tools. */
export const OPTIONAL_LIST_TIMEOUT_MS = 3000;
export const OAUTH_REQUEST_TIMEOUT_MS = 30_000;
export const LOGIN_TIMEOUT_MS = 300_000;
export const MAX_DESCRIPTION_LENGTH = 4000;
/** Characters of JSON. A schema is sent with every request, so one such tool could fill the context. */
export const MAX_SCHEMA_LENGTH = 100_000;
/** Characters of JSON. A result's data is held and printed whole, unlike its text. */
export const MAX_DATA_LENGTH = 1_000_000;
export const MAX_IMAGES = 20;
