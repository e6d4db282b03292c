export const NAME = 'Skill';

export const MAX_DESCRIPTION_LENGTH = 1536;
/** A description that would have to be shorter than this says too little, so only the name is listed. */
export const MIN_DESCRIPTION_LENGTH = 30;
/** The listing is part of every request. */
export const MAX_LISTING_LENGTH = 16_000;
export const MAX_SUGGESTIONS = 20;
