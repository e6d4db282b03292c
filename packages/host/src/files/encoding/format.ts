// The properties of a text file that its first bytes show, which are enough to find its lines.
import { detectUnicodeForm, HEAD_SIZE, isBinary } from '@helve/system';
import { type Codec, UTF8, UTF16BE, UTF16LE, UTF32BE, UTF32LE } from './codec.ts';

export interface TextFormat {
  /** Set for UTF-16 and UTF-32, whose code units are wider than a byte. */
  wideCodec?: Codec;
  bomSize: number;
  /** `\r` for a file with only CR line endings. Otherwise `\n`, and a `\r` just before it is part of the line ending. */
  separator: '\n' | '\r';
}

const WIDE_CODECS = [UTF16LE, UTF16BE, UTF32LE, UTF32BE];

/** Returns undefined for a binary file. A file whose encoding the caller states is always treated as text. */
export function detectTextFormat(bytes: Buffer, stated?: string): TextFormat | undefined {
  const head = bytes.subarray(0, HEAD_SIZE);
  if (!stated && isBinary(head)) return undefined;
  const { name = UTF8.name, bomSize = 0 } = detectUnicodeForm(head) ?? {};
  const wideCodec = findWideCodec(stated && bomSize === 0 ? stated : name);
  const text = (wideCodec ?? UTF8).decode(head);
  // A CR at the very end of the head may be the first half of a CRLF.
  const hasCr = (head.length < HEAD_SIZE ? text : text.slice(0, -1)).includes('\r');
  return { wideCodec, bomSize, separator: hasCr && !text.includes('\n') ? '\r' : '\n' };
}

export const isSameEncoding = (a: string, b: string): boolean => normalizeName(a) === normalizeName(b);
const normalizeName = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, '');

const findWideCodec = (name: string): Codec | undefined =>
  WIDE_CODECS.find((codec) => isSameEncoding(codec.name, name) || isSameEncoding(codec.name, `${name}LE`));
