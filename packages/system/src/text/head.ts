// What the first bytes of a file show: a byte order mark, UTF-16 without one, or binary data.
import { isUtf8 } from 'node:buffer';

/** How many bytes at the start of a file are examined. */
export const HEAD_SIZE = 8192;

export interface UnicodeForm {
  name: 'UTF-8' | 'UTF-16LE' | 'UTF-16BE' | 'UTF-32LE' | 'UTF-32BE';
  bomSize: number;
}

/** The mark of UTF-32LE starts with that of UTF-16LE, so it is tested first. */
const BYTE_ORDER_MARKS: [UnicodeForm['name'], Buffer][] = [
  ['UTF-8', Buffer.of(0xef, 0xbb, 0xbf)],
  ['UTF-32LE', Buffer.of(0xff, 0xfe, 0, 0)],
  ['UTF-32BE', Buffer.of(0, 0, 0xfe, 0xff)],
  ['UTF-16LE', Buffer.of(0xff, 0xfe)],
  ['UTF-16BE', Buffer.of(0xfe, 0xff)],
];

/** Control characters that text does not use. Backspace, form feed, end-of-file and escape do occur in logs and old sources. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: the pattern is meant to find control characters
const CONTROLS = /[\0-\x06\x0e-\x19\x1c-\x1f]/g;
/** A tenth of random bytes are control characters. Valid UTF-8 may contain more, as field separators, and a stray NUL. */
const MAX_SHARE = { utf8: { controls: 0.3, nuls: 0.02 }, other: { controls: 0.05, nuls: 0 } };
const MIN_ASCII_SHARE_OF_UTF16 = 0.6;

/** The form that a byte order mark declares, or else UTF-16 without a mark, which chardet does not recognize. */
export function detectUnicodeForm(bytes: Buffer): UnicodeForm | undefined {
  const head = bytes.subarray(0, HEAD_SIZE);
  const mark = BYTE_ORDER_MARKS.find(([, bom]) => bom.equals(head.subarray(0, bom.length)));
  if (mark) return { name: mark[0], bomSize: mark[1].length };
  if (!head.includes(0)) return undefined;
  const name = (['UTF-16LE', 'UTF-16BE'] as const).find((each) => isUtf16Text(head, each));
  return name && { name, bomSize: 0 };
}

function isUtf16Text(head: Buffer, name: 'UTF-16LE' | 'UTF-16BE'): boolean {
  const units = Buffer.from(head.subarray(0, head.length & ~1));
  const text = (name === 'UTF-16BE' ? units.swap16() : units).toString('utf16le');
  if (text.length < 2 || countMatches(text, CONTROLS) > 0 || /[\p{Cs}\p{Cn}]/u.test(text.slice(0, -1))) return false;
  const isMostlyAscii = countMatches(text, /\p{ASCII}/gu) >= text.length * MIN_ASCII_SHARE_OF_UTF16;
  return isMostlyAscii || (text.includes('\n') && !isUtf8(dropPartialCharacter(head)));
}

export function isBinary(bytes: Buffer): boolean {
  if ((detectUnicodeForm(bytes)?.name ?? 'UTF-8') !== 'UTF-8') return false;
  const head = bytes.subarray(0, HEAD_SIZE);
  const text = head.toString('latin1');
  const limits = isUtf8(dropPartialCharacter(head)) ? MAX_SHARE.utf8 : MAX_SHARE.other;
  if (countMatches(text, /\0/g) > head.length * limits.nuls) return true;
  return countMatches(text, CONTROLS) > Math.max(1, head.length * limits.controls);
}

/** Removes an incomplete UTF-8 character from the end of bytes that were truncated. */
export function dropPartialCharacter(bytes: Buffer): Buffer {
  const lead = [1, 2, 3].find((back) => (bytes[bytes.length - back] ?? 0) >= 0xc0);
  return lead && !isUtf8(bytes.subarray(-lead)) ? bytes.subarray(0, -lead) : bytes;
}

export const countMatches = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
