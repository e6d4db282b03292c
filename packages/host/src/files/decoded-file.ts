import { HEAD_SIZE } from '@helve/system';
import { type CodecChoice, chooseCodec } from './encoding/choose-codec.ts';
import { detectTextFormat, type TextFormat } from './encoding/format.ts';
import { type ResolvedPath, readRange } from './reader.ts';

/** A text file's bytes together with their decoded text. */
export interface DecodedFile extends CodecChoice, TextFormat {
  bytes: Buffer;
  /** The decoded text, without the BOM. */
  raw: string;
  /** The same as `raw`, but with every line ending as `\n`. */
  text: string;
}

/** Returns undefined for a binary file, of which only the first bytes are read. */
export function loadTextFile(target: ResolvedPath, stated?: string): DecodedFile | undefined {
  const head = readRange(target, 0, HEAD_SIZE);
  if (!detectTextFormat(head, stated)) return undefined;
  return decodeFile(head.length < HEAD_SIZE ? head : readRange(target), stated);
}

/** Returns undefined for binary data. `stated` is used only if the encoding is not known from the bytes. */
export function decodeFile(bytes: Buffer, stated?: string): DecodedFile | undefined {
  const detected = detect(bytes);
  const format = stated && detected?.certainty !== 'known' ? detect(bytes, stated) : detected;
  if (!format) return undefined;
  const raw = format.codec.decode(bytes.subarray(format.bomSize));
  const text = raw.includes('\r') ? raw.replace(format.separator === '\r' ? /\r\n?/g : /\r\n/g, '\n') : raw;
  return { ...format, bytes, raw, text };
}

function detect(bytes: Buffer, stated?: string): (CodecChoice & TextFormat) | undefined {
  const format = detectTextFormat(bytes, stated);
  return format && { ...format, ...chooseCodec(bytes.subarray(format.bomSize), format, stated) };
}
