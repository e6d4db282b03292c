import { type ImageFile, type ImageLimits, messageOf, ToolError } from '@helve/core';
import type { ImageResizer } from '../../types.ts';
import { megabytes } from '../failure.ts';
import { type Place, readRange } from '../source.ts';
import { type Dimensions, dimensionsOf, mediaTypeOf, SIGNATURE_SIZE } from './formats.ts';

export async function loadImage(
  place: Place,
  limits: ImageLimits,
  resize?: ImageResizer,
): Promise<ImageFile | undefined> {
  const mediaType = mediaTypeOf(readRange(place, 0, SIGNATURE_SIZE));
  if (!mediaType) return undefined;
  const bytes = readRange(place);
  const original = dimensionsOf(bytes);
  if (!original) throw new ToolError(`${place.path} starts as ${mediaType}, but is damaged or cut short.`);

  // An image that fits goes through the resizer too: only a decoder finds damage inside the pixels.
  const resized = await resize?.(bytes, limits).catch((error: unknown) => {
    throw new ToolError(`${place.path} cannot be decoded as ${mediaType}: ${messageOf(error)}`, { cause: error });
  });
  if (fits(bytes, original, limits)) return { bytes, mediaType, ...original };
  const dimensions = resized && dimensionsOf(Buffer.from(resized.bytes));
  if (resized && dimensions && fits(resized.bytes, dimensions, limits)) return { ...resized, ...dimensions, original };
  throw new ToolError(
    `${place.path} is ${original.width}×${original.height} and ${megabytes(bytes.length)}, over the limit of ${limits.maxEdge} pixels a side and ${megabytes(limits.maxBytes)}, ` +
      `and ${resize ? 'it could not be shrunk enough' : 'this runtime was given no resizeImage'}. Read a smaller copy.`,
  );
}

const fits = (bytes: Uint8Array, { width, height }: Dimensions, { maxEdge, maxBytes }: ImageLimits): boolean =>
  Math.max(width, height) <= maxEdge && bytes.length <= maxBytes;
