export const NAME = 'Job';

export const DEFAULT_WAIT_MS = 30_000;
export const MAX_WAIT_MS = 600_000;

/** The number of characters of a job's command that a list shows. */
export const COMMAND_WIDTH = 120;
