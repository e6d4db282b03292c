export const NAME = 'Sample';

/** The file is read whole, so a larger one is refused. */
export const LARGEST_FILE = 10_000_000;
