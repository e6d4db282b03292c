import { expect, test } from 'bun:test';
import { crc32, deflateSync } from 'node:zlib';
import { createHarness } from '@helve/testkit';
import { pdf } from '../../pdf/test/support.ts';
import { readTool } from '../src/main.ts';

async function read(content, { resizeImage, ...input } = {}) {
  await using harness = createHarness({ tools: [readTool], files: { 'a.txt': content }, resizeImage });
  return await harness.run('Read', { file_path: 'a.txt', ...input });
}

function png(width, height, rows = height) {
  const number = (value) => Buffer.from(Uint32Array.of(value).buffer).swap32();
  const chunk = (type, ...parts) => {
    const body = Buffer.concat([Buffer.from(type), ...parts]);
    return Buffer.concat([number(body.length - 4), body, number(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', number(width), number(height), Buffer.of(8, 0, 0, 0, 0)),
    chunk('IDAT', deflateSync(Buffer.alloc((width + 1) * rows))),
    chunk('IEND'),
  ]);
}

const image = () => new Bun.Image(png(30, 20));
const IMAGES = [
  ['image/png', png(30, 20)],
  ['image/jpeg', await image().jpeg().buffer()],
  ['image/jpeg', await image().jpeg({ progressive: true }).buffer()],
  ['image/webp', await image().webp().buffer()],
  ['image/webp', await image().webp({ lossless: true }).buffer()],
  [
    'image/gif',
    Buffer.from('4749463839611e001400800000000000ffffff21f90401000000002c00000000010001000002024401003b', 'hex'),
  ],
];

test.each(IMAGES)('%s is detected from its content, and refused if it is truncated', async (mediaType, bytes) => {
  const { content, data } = await read(bytes);
  expect(content).toContainEqual({ type: 'image', mediaType, base64: bytes.toString('base64') });
  expect(data).toMatchObject({ kind: 'image', width: 30, height: 20, wasShrunk: false });
  expect((await read(bytes.subarray(0, -3))).text).toContain('damaged or cut short');
});

test('a PNG with a flipped byte or missing rows is refused', async () => {
  const flipped = png(30, 20);
  flipped[45] ^= 1;
  for (const bytes of [flipped, png(30, 20, 10), png(0, 0)]) expect((await read(bytes)).isError).toBe(true);
});

test('an image over the limits is shrunk, or refused with the reason', async () => {
  expect((await read(png(4000, 10))).text).toMatch(/4000×10 .* no resizeImage/);
  const resizeImage = async (_, { maxEdge }) => ({ bytes: png(maxEdge, 5), mediaType: 'image/png' });
  expect((await read(png(4000, 10), { resizeImage })).text).toContain('2000×5, shrunk from 4000×10');
});

test('an image that the decoder rejects is not sent', async () => {
  const resizeImage = () => Promise.reject(new Error('bad pixels'));
  expect(await read(png(3, 3), { resizeImage })).toMatchObject({
    isError: true,
    text: expect.stringContaining('bad pixels'),
  });
});

const BOOK = pdf(Array.from({ length: 25 }, (_, index) => (index === 2 ? '' : `Text ${index + 1}`)));

test.each([
  ['2', /^\[Page 2 of 25\]\nText 2$/],
  ['1, 24-', /^\[Page 1 of 25\]\nText 1\n\n\[Page 24 .*Text 25$/s],
  ['3', /No text/],
  [undefined, /Text 20\n\[Continue with pages "21-25"\.\]$/],
  ['30', /has only 25 pages/],
  ['5-2', /pages cannot be "5-2"/],
])(
  'pages %j of a PDF',
  async (pages, expected) => {
    expect((await read(BOOK, { pages })).text).toMatch(expected);
  },
  20_000,
);

test('a broken PDF is refused', async () => {
  expect((await read('%PDF-1.4\nnothing')).text).toContain('a.txt cannot be read as a PDF');
});
