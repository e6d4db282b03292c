export const NAME = 'ToolSearch';

export const DEFAULT_RESULTS = 5;
/** A loaded tool is part of every later request. */
export const MAX_RESULTS = 30;
/** A query that starts with this lists exact names. */
export const SELECT_PREFIX = 'select:';
export const LOADED_PREFIX = 'Loaded: ';
