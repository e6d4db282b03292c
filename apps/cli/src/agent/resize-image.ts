import type { ImageResizer } from '@helve/runtime';

/** Tried in order. PNG keeps a screenshot's text sharp, and WebP keeps the transparency that JPEG would lose. */
const ATTEMPTS = [
  { mediaType: 'image/png', scale: 1, encode: (image: Bun.Image) => image.png() },
  { mediaType: 'image/webp', scale: 1, encode: (image: Bun.Image) => image.webp({ quality: 85 }) },
  { mediaType: 'image/webp', scale: 0.5, encode: (image: Bun.Image) => image.webp({ quality: 70 }) },
] as const;

/** A photograph is many times larger as PNG, and no clearer. */
const PHOTO = { mediaType: 'image/jpeg', scale: 1, encode: (image: Bun.Image) => image.jpeg({ quality: 85 }) } as const;

export const resizeImage: ImageResizer = async (original, { maxEdge, maxBytes }) => {
  const { format } = await new Bun.Image(original).metadata();
  for (const { mediaType, scale, encode } of format === 'jpeg' ? [PHOTO, ...ATTEMPTS.slice(1)] : ATTEMPTS) {
    const edge = Math.ceil(maxEdge * scale);
    const bytes = await encode(
      new Bun.Image(original).resize(edge, edge, { fit: 'inside', withoutEnlargement: true }),
    ).bytes();
    if (bytes.length <= maxBytes) return { bytes, mediaType };
  }
  throw new Error(`It is over ${maxBytes} bytes even at half the size.`);
};
