// What the first bytes of a file tell: whether it is text, how wide its units are, and what ends its lines.
import { isUtf8 } from 'node:buffer';
import { type Codec, UTF8, UTF16BE, UTF16LE, UTF32BE, UTF32LE } from './codec.ts';

export interface Layout {
  /** UTF-16 or UTF-32. Any other encoding takes more than the first bytes to tell. */
  wide?: Codec;
  bomSize: number;
  /** A CR-only file has `\r`. In any other, a line ends at `\n`, and a `\r` just before that belongs to the end. */
  separator: '\n' | '\r';
}

export const HEAD_SIZE = 8192;

/** UTF-32LE's mark starts with UTF-16LE's, so it comes first. */
const MARKS: { bom: Buffer; wide?: Codec }[] = [
  { bom: Buffer.of(0xef, 0xbb, 0xbf) },
  { bom: Buffer.of(0xff, 0xfe, 0, 0), wide: UTF32LE },
  { bom: Buffer.of(0, 0, 0xfe, 0xff), wide: UTF32BE },
  { bom: Buffer.of(0xff, 0xfe), wide: UTF16LE },
  { bom: Buffer.of(0xfe, 0xff), wide: UTF16BE },
];

/** Those that text does not use. Backspace, form feed, end-of-file and escape are in logs and old sources. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const CONTROLS = /[\0-\x06\x0e-\x19\x1c-\x1f]/g;
/** A tenth of random bytes are controls. Valid UTF-8 may hold more, as field separators, and a stray NUL too. */
const MAX_SHARE = { utf8: { controls: 0.3, nuls: 0.02 }, other: { controls: 0.05, nuls: 0 } };
const MIN_ASCII_SHARE_OF_UTF16 = 0.6;

/** Undefined if the file is binary. A file whose encoding is stated is taken for text. */
export function detectLayout(bytes: Buffer, stated?: string): Layout | undefined {
  const head = bytes.subarray(0, HEAD_SIZE);
  const mark = MARKS.find(({ bom }) => bom.equals(head.subarray(0, bom.length)));
  const wide = mark ? mark.wide : stated ? wideCodecNamed(stated) : unmarkedUtf16(head);
  if (!wide && !stated && isBinary(head)) return undefined;
  const text = (wide ?? UTF8).decode(head);
  // A CR at the very end of the head may be the first half of a CRLF.
  const hasCr = (head.length < HEAD_SIZE ? text : text.slice(0, -1)).includes('\r');
  return { wide, bomSize: mark?.bom.length ?? 0, separator: hasCr && !text.includes('\n') ? '\r' : '\n' };
}

export const isSameName = (a: string, b: string): boolean => simplify(a) === simplify(b);
const simplify = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, '');

/** Drops the start of a UTF-8 character that a cut left at the end. */
export function withoutCutCharacter(bytes: Buffer): Buffer {
  const lead = [1, 2, 3].find((back) => (bytes[bytes.length - back] ?? 0) >= 0xc0);
  return lead && !isUtf8(bytes.subarray(-lead)) ? bytes.subarray(0, -lead) : bytes;
}

export const countOf = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

function wideCodecNamed(name: string): Codec | undefined {
  const codecs = [UTF16LE, UTF16BE, UTF32LE, UTF32BE];
  return codecs.find((codec) => isSameName(codec.name, name) || isSameName(codec.name, `${name}LE`));
}

function unmarkedUtf16(head: Buffer): Codec | undefined {
  if (!head.includes(0)) return undefined;
  return [UTF16LE, UTF16BE].find((codec) => {
    const text = codec.decode(head);
    if (text.length < 2 || countOf(text, CONTROLS) > 0 || /[\p{Cs}\p{Cn}]/u.test(text.slice(0, -1))) return false;
    const isMostlyAscii = countOf(text, /\p{ASCII}/gu) >= text.length * MIN_ASCII_SHARE_OF_UTF16;
    return isMostlyAscii || (text.includes('\n') && !isUtf8(withoutCutCharacter(head)));
  });
}

function isBinary(head: Buffer): boolean {
  const text = head.toString('latin1');
  const limits = isUtf8(withoutCutCharacter(head)) ? MAX_SHARE.utf8 : MAX_SHARE.other;
  if (countOf(text, /\0/g) > head.length * limits.nuls) return true;
  return countOf(text, CONTROLS) > Math.max(1, head.length * limits.controls);
}
