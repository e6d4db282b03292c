import { expect, test } from 'bun:test';
import { createHash } from 'node:crypto';
import { resizeImage } from '../src/agent/resize-image.ts';

/** A 24-bit BMP of noise, which no format compresses well. */
function noise(width, height) {
  const header = Buffer.alloc(54);
  header.write('BM');
  for (const [offset, value] of [
    [10, 54],
    [14, 40],
    [18, width],
    [22, height],
    [26, 1 | (24 << 16)],
  ]) {
    header.writeUInt32LE(value, offset);
  }
  const pixels = createHash('shake256', { outputLength: width * height * 3 })
    .update('seed')
    .digest();
  return new Bun.Image(Buffer.concat([header, pixels]));
}

test.each([
  ['png', 1e6, 'png', 200],
  ['jpeg', 1e6, 'jpeg', 200],
  ['png', 20_000, 'webp', 200],
  ['png', 3000, 'webp', 100],
])('a %s within %d bytes becomes a %s, %d wide', async (source, maxBytes, format, width) => {
  const { bytes, mediaType } = await resizeImage(await noise(400, 200)[source]().bytes(), { maxEdge: 200, maxBytes });
  expect(await new Bun.Image(bytes).metadata()).toMatchObject({ format, width, height: width / 2 });
  expect(mediaType).toBe(`image/${format}`);
  expect(bytes.length).toBeLessThanOrEqual(maxBytes);
});

test('an image that cannot be decoded, or made small enough, is an error', async () => {
  const png = await noise(400, 200).png().bytes();
  await expect(resizeImage(png.subarray(0, 500), { maxEdge: 200, maxBytes: 1e6 })).rejects.toThrow();
  await expect(resizeImage(png, { maxEdge: 200, maxBytes: 10 })).rejects.toThrow('over 10 bytes');
});
