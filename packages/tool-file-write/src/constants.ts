export const NAME = 'Write';

export const BOM = '\uFEFF';

/** In bytes. The model is not advised to read a larger file just to replace it, since that would fill its context. */
export const MAX_SIZE_WORTH_READING = 200_000;
