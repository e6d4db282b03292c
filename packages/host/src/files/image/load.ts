import { type ImageFile, type ImageLimits, messageOf, ToolError } from '@helve/core';
import type { ImageResizer } from '../../types.ts';
import { formatMegabytes } from '../errors.ts';
import { type ResolvedPath, readRange } from '../reader.ts';
import { type Dimensions, dimensionsOf, mediaTypeOf, SIGNATURE_SIZE } from './formats.ts';

export async function loadImage(
  target: ResolvedPath,
  limits: ImageLimits,
  resize?: ImageResizer,
): Promise<ImageFile | undefined> {
  const mediaType = mediaTypeOf(readRange(target, 0, SIGNATURE_SIZE));
  if (!mediaType) return undefined;
  const bytes = readRange(target);
  const original = dimensionsOf(bytes);
  if (!original) throw new ToolError(`${target.path} starts as ${mediaType}, but is damaged or cut short.`);

  // An image within the limits is also passed to the resizer, because only a decoder detects damaged pixel data.
  const resized = await resize?.(bytes, limits).catch((error: unknown) => {
    throw new ToolError(`${target.path} cannot be decoded as ${mediaType}: ${messageOf(error)}`, { cause: error });
  });
  if (fits(bytes, original, limits)) return { bytes, mediaType, ...original };
  const dimensions = resized && dimensionsOf(Buffer.from(resized.bytes));
  if (resized && dimensions && fits(resized.bytes, dimensions, limits)) return { ...resized, ...dimensions, original };
  throw new ToolError(
    `${target.path} is ${original.width}×${original.height} and ${formatMegabytes(bytes.length)}, over the limit of ${limits.maxEdge} pixels a side and ${formatMegabytes(limits.maxBytes)}, ` +
      `and ${resize ? 'it could not be shrunk enough' : 'this runtime was given no resizeImage'}. Read a smaller copy.`,
  );
}

const fits = (bytes: Uint8Array, { width, height }: Dimensions, { maxEdge, maxBytes }: ImageLimits): boolean =>
  Math.max(width, height) <= maxEdge && bytes.length <= maxBytes;
