import type { ImageLimits } from './machine/files.ts';

/**
 * The limits to give `files.readImage` for an image that a model will get. Anthropic's API takes 5 MB of base64, and
 * 2,000 pixels a side once a conversation holds many images.
 */
export const IMAGE_LIMITS: ImageLimits = { maxEdge: 2000, maxBytes: 3_750_000 };
