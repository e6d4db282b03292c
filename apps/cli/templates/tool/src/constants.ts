export const NAME = 'Sample';

/** The file is read whole, so a larger one is refused. */
export const MAX_FILE_BYTES = 10_000_000;
