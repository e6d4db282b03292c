import { isAscii } from 'node:buffer';
import { ToolError } from '@helve/core';
import { loadIconv } from '@helve/system';

/** The character that an invalid byte is decoded to. */
export const INVALID = '\uFFFD';

export interface Codec {
  name: string;
  decode(bytes: Buffer): string;
  /** Undefined if the encoding lacks one of the characters. */
  encode(text: string): Buffer | undefined;
  /** The number of bytes at `start` that were decoded to `text`. Re-encoding cannot tell, as not all bytes round-trip. */
  measure(text: string, bytes: Buffer, start: number): number;
}

/** For bytes that are known to be valid. */
export const UTF8: Codec = {
  name: 'UTF-8',
  decode: (bytes) => bytes.toString('utf8'),
  encode: (text) => Buffer.from(text),
  measure: (text) => Buffer.byteLength(text),
};

export const UTF16LE = utf16('UTF-16LE', (bytes) => bytes);
export const UTF16BE = utf16('UTF-16BE', (bytes) => Buffer.from(bytes).swap16());
export const UTF32LE = utf32('UTF-32LE', (bytes) => bytes);
export const UTF32BE = utf32('UTF-32BE', (bytes) => Buffer.from(bytes).swap32());

/** For UTF-8 with invalid bytes in it. */
export const damagedUtf8 = (): Codec => characterwiseCodec(UTF8);

/** A codec for an ASCII-compatible encoding, such as GBK or windows-1252. */
export function legacyCodec(name: string): Codec {
  const iconv = loadIconv();
  const ascii = Buffer.from(Array.from({ length: 128 }, (_, byte) => byte));
  if (!iconv.encodingExists(name) || iconv.decode(ascii, name) !== ascii.toString()) {
    throw new ToolError(
      `${JSON.stringify(name)} is not a supported encoding. Use a name such as UTF-8, UTF-16LE, GBK, Shift_JIS or windows-1252.`,
    );
  }
  const decode = (bytes: Buffer): string => iconv.decode(bytes, name, { stripBOM: false });
  return characterwiseCodec({
    name,
    decode,
    encode(text) {
      const bytes = iconv.encode(text, name);
      return !text.includes(INVALID) && decode(bytes) === text ? bytes : undefined;
    },
  });
}

type ByteOrder = (bytes: Buffer) => Buffer;

/** Unlike a TextDecoder it keeps a lone surrogate, so each unit of text is two bytes. */
function utf16(name: string, order: ByteOrder): Codec {
  return {
    name,
    decode: (bytes) => order(wholeUnits(bytes, 2)).toString('utf16le'),
    encode: (text) => order(Buffer.from(text, 'utf16le')),
    measure: (text) => text.length * 2,
  };
}

function utf32(name: string, order: ByteOrder): Codec {
  const isScalar = (point: number): boolean => point < 0xd800 || (point > 0xdfff && point <= 0x10ffff);
  return {
    name,
    decode(bytes) {
      const points = new Uint32Array(Uint8Array.from(order(wholeUnits(bytes, 4))).buffer);
      return Array.from(points, (point) => (isScalar(point) ? String.fromCodePoint(point) : INVALID)).join('');
    },
    encode: (text) => order(Buffer.from(Uint32Array.from(text, (each) => each.codePointAt(0) ?? 0).buffer)),
    measure: (text) => [...text].length * 4,
  };
}

const wholeUnits = (bytes: Buffer, unit: number): Buffer => bytes.subarray(0, bytes.length - (bytes.length % unit));

const LONGEST_CHARACTER = 4;
const INVALID_BYTE = { text: INVALID, size: 1 };

/**
 * Decodes and measures one character at a time, with the same steps, so that the two agree on any input.
 * A character is the shortest byte sequence that decodes. A byte that starts no character is one invalid character.
 */
function characterwiseCodec({ name, decode, encode }: Omit<Codec, 'measure'>): Codec {
  const cache = new Map<number, typeof INVALID_BYTE | null>();

  function characterAt(bytes: Buffer, start: number): typeof INVALID_BYTE {
    let key = 0;
    for (let size = 1; size <= LONGEST_CHARACTER && start + size <= bytes.length; size++) {
      key = key * 256 + bytes.readUInt8(start + size - 1);
      let character = cache.get(key);
      if (character === undefined) {
        const run = bytes.subarray(start, start + size);
        const text = decode(run);
        character = text && (!text.includes(INVALID) || encode(text)?.equals(run)) ? { text, size } : null;
        // Long invalid sequences are not cached, because the cache would grow with the file.
        if (character || size <= 2) cache.set(key, character);
      }
      if (character) return character;
    }
    return INVALID_BYTE;
  }

  return {
    name,
    encode,
    decode(bytes) {
      if (isAscii(bytes)) return bytes.toString('latin1');
      const units = new Uint16Array(bytes.length);
      let length = 0;
      for (let at = 0; at < bytes.length; ) {
        const byte = bytes[at] ?? 0;
        if (byte < 0x80) {
          units[length++] = byte;
          at++;
          continue;
        }
        const { text, size } = characterAt(bytes, at);
        for (let index = 0; index < text.length; index++) units[length++] = text.charCodeAt(index);
        at += size;
      }
      return Buffer.from(units.buffer, 0, length * 2).toString('utf16le');
    },
    measure(text, bytes, start) {
      let at = start;
      for (let length = 0; length < text.length; ) {
        const character = (bytes[at] ?? 0) < 0x80 ? undefined : characterAt(bytes, at);
        length += character?.text.length ?? 1;
        at += character?.size ?? 1;
      }
      return at - start;
    },
  };
}
