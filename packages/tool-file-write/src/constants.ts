export const NAME = 'Write';

export const BOM = '\uFEFF';

/** In bytes. To advise reading a larger file, only to replace it, would be to advise filling the context. */
export const MAX_SIZE_WORTH_READING = 200_000;
