// The image formats that the API accepts. One damaged image fails the whole request, so each is parsed to its end.

import { crc32, inflateSync } from 'node:zlib';
import type { ImageType } from '@helve/core';

export interface Dimensions {
  width: number;
  height: number;
}

interface ImageFormat {
  mediaType: ImageType;
  /** Matches the first bytes, read as Latin-1. */
  signature: RegExp;
  /** Returns undefined, or throws, if the file is damaged. */
  measure(bytes: Buffer): Dimensions | undefined;
}

export const SIGNATURE_SIZE = 12;

const FORMATS: ImageFormat[] = [
  { mediaType: 'image/png', signature: /^\x89PNG\r\n/, measure: measurePng },
  { mediaType: 'image/jpeg', signature: /^\xff\xd8\xff/, measure: measureJpeg },
  { mediaType: 'image/gif', signature: /^GIF8[79]a/, measure: measureGif },
  { mediaType: 'image/webp', signature: /^RIFF.{4}WEBP/s, measure: measureWebp },
];

const formatOf = (bytes: Buffer): ImageFormat | undefined =>
  FORMATS.find(({ signature }) => signature.test(bytes.toString('latin1', 0, SIGNATURE_SIZE)));

export const mediaTypeOf = (head: Buffer): ImageType | undefined => formatOf(head)?.mediaType;

/** Returns undefined if the image is damaged or truncated. */
export function dimensionsOf(bytes: Buffer): Dimensions | undefined {
  try {
    const dimensions = formatOf(bytes)?.measure(bytes);
    return dimensions?.width && dimensions.height ? dimensions : undefined;
  } catch {
    // The parser read past the end, or the pixel data could not be decompressed.
    return undefined;
  }
}

/** A larger image is always resized, so the resizer's decoder validates its pixels. */
const MAX_INFLATED_PIXELS = 2048 * 2048;
/** The number of channels, indexed by PNG colour type. */
const CHANNELS = [1, 0, 3, 1, 2, 0, 4];

function measurePng(bytes: Buffer): Dimensions | undefined {
  const data: Buffer[] = [];
  for (let at = 8, type = ''; type !== 'IEND'; ) {
    const end = at + 8 + bytes.readUInt32BE(at);
    type = bytes.toString('latin1', at + 4, at + 8);
    // Decoders ignore a damaged optional chunk, whose type starts with a lower-case letter.
    if (/^[A-Z]/.test(type) && bytes.readUInt32BE(end) !== crc32(bytes.subarray(at + 4, end))) return undefined;
    if (type === 'IDAT') data.push(bytes.subarray(at + 8, end));
    at = end + 4;
  }
  const [width, height] = [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
  if (width * height > MAX_INFLATED_PIXELS) return { width, height };
  const rowSize = 1 + Math.ceil((width * bytes.readUInt8(24) * (CHANNELS[bytes.readUInt8(25)] ?? 0)) / 8);
  // Interlacing adds a little to each row.
  const pixels = inflateSync(Buffer.concat(data), { maxOutputLength: (rowSize + 16) * (height + 8) });
  return pixels.length >= rowSize * height ? { width, height } : undefined;
}

const JPEG = { startOfScan: 0xda, endOfImage: Buffer.of(0xff, 0xd9), frames: [0xc0, 0xc1, 0xc2] };

function measureJpeg(bytes: Buffer): Dimensions | undefined {
  let dimensions: Dimensions | undefined;
  let at = 2;
  while (bytes.readUInt8(at) === 0xff) {
    const marker = bytes.readUInt8(at + 1);
    if (marker === JPEG.startOfScan) return bytes.includes(JPEG.endOfImage, at) ? dimensions : undefined;
    if (JPEG.frames.includes(marker))
      dimensions = { width: bytes.readUInt16BE(at + 7), height: bytes.readUInt16BE(at + 5) };
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return undefined;
}

const GIF = { extension: 0x21, frame: 0x2c, trailer: 0x3b };

function measureGif(bytes: Buffer): Dimensions | undefined {
  const paletteSize = (flags: number): number => (flags & 0x80 ? 3 << ((flags & 7) + 1) : 0);
  let frames = 0;
  let at = 13 + paletteSize(bytes.readUInt8(10));
  for (let block = bytes.readUInt8(at); block !== GIF.trailer; block = bytes.readUInt8(++at)) {
    if (block !== GIF.extension && block !== GIF.frame) return undefined;
    if (block === GIF.frame) frames++;
    at += block === GIF.frame ? 11 + paletteSize(bytes.readUInt8(at + 9)) : 2;
    while (bytes.readUInt8(at) > 0) at += 1 + bytes.readUInt8(at);
  }
  return frames > 0 ? { width: bytes.readUInt16LE(6), height: bytes.readUInt16LE(8) } : undefined;
}

function measureWebp(bytes: Buffer): Dimensions | undefined {
  if (bytes.length < bytes.readUInt32LE(4) + 8) return undefined;
  switch (bytes.toString('latin1', 12, 16)) {
    case 'VP8 ':
      return { width: bytes.readUInt16LE(26) & 0x3fff, height: bytes.readUInt16LE(28) & 0x3fff };
    case 'VP8L':
      return { width: (bytes.readUInt32LE(21) & 0x3fff) + 1, height: ((bytes.readUInt32LE(21) >> 14) & 0x3fff) + 1 };
    case 'VP8X':
      return { width: bytes.readUIntLE(24, 3) + 1, height: bytes.readUIntLE(27, 3) + 1 };
    default:
      return undefined;
  }
}
