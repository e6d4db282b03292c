// Reads one page of a text file's lines in constant memory.
import { firstChars, type LinePage, type LineQuery } from '@helve/core';
import { dropPartialCharacter, HEAD_SIZE } from '@helve/system';
import { chooseCodec, describeEncoding } from './encoding/choose-codec.ts';
import { UTF8 } from './encoding/codec.ts';
import { detectTextFormat } from './encoding/format.ts';
import type { FileReader } from './reader.ts';
import { CHUNK_SIZE, chunksOf, scanLines } from './scan.ts';

const LINE_NUMBER_WIDTH = 10;
const MAX_BYTES_PER_UNIT = 4;
/** A line must be in memory to be folded, so a longer one is only cut. */
const MAX_FOLDED_SIZE = 32 * 2 ** 20;
/** Base64 in a JSON string, where it may have a `\n` after every 64 or 76 characters. */
const BASE64_RUN = /[A-Za-z\d+/]{60}[A-Za-z\d+/=\\]{200,}(?<!\\)/g;

/** Returns undefined for a binary file. `whole` is the file's content, if it was small enough to read at once. */
export async function readPage(
  reader: FileReader,
  query: LineQuery,
  signal: AbortSignal,
): Promise<{ page: LinePage; whole?: Buffer } | undefined> {
  const whole = reader.size <= CHUNK_SIZE ? reader.read() : undefined;
  const head = whole ?? reader.read(0, HEAD_SIZE);
  const format = detectTextFormat(head, query.encoding);
  if (!format) return undefined;

  const pieces: { bytes: Buffer; size: number; isCut: boolean; isFolded: boolean }[] = [];
  const maxPieceSize = (query.maxLineLength + 2) * MAX_BYTES_PER_UNIT;
  let budget = query.maxLength * MAX_BYTES_PER_UNIT;
  const separator = (format.wideCodec ?? UTF8).encode(format.separator) as Buffer;
  const { count, reachedEnd } = await scanLines(whole ? [whole] : chunksOf(reader, signal), {
    separator,
    firstByte: format.bomSize,
    firstLine: query.offset,
    onLine(start, size) {
      // A small file is scanned to its end, to count its lines.
      if (pieces.length >= query.limit || budget <= 0) return whole !== undefined;
      const mayFold = query.foldBase64 && size <= MAX_FOLDED_SIZE;
      const length = mayFold ? size : Math.min(size, maxPieceSize);
      const stored = whole?.subarray(start, start + length) ?? reader.read(start, length);
      const folded = mayFold ? foldBase64(stored) : stored;
      const isCut = length < size || folded.length > maxPieceSize;
      const bytes = folded.subarray(0, maxPieceSize);
      const isFolded = folded.length < length;
      pieces.push({ bytes: isCut && !format.wideCodec ? dropPartialCharacter(bytes) : bytes, size, isCut, isFolded });
      budget -= bytes.length + LINE_NUMBER_WIDTH;
      return true;
    },
  });

  // A large file's encoding is detected from its head and this page, because the head alone is often plain ASCII.
  const sample =
    whole ?? Buffer.concat([dropPartialCharacter(head), ...pieces.flatMap(({ bytes }) => [separator, bytes])]);
  const choice = chooseCodec(sample.subarray(format.bomSize), format, query.encoding);
  const lines: LinePage['lines'] = [];
  let length = 0;
  for (const { bytes, size, isCut, isFolded } of pieces) {
    const text = choice.codec.decode(bytes).replace(/\r$/, '');
    const isTruncated = text.length > query.maxLineLength || isCut;
    length += Math.min(text.length, query.maxLineLength) + LINE_NUMBER_WIDTH;
    if (length > query.maxLength && lines.length > 0) break;
    const line = isTruncated ? { text: firstChars(text, query.maxLineLength), fullSize: size } : { text };
    lines.push(isFolded ? { ...line, isFolded } : line);
  }
  const hasMore = count >= query.offset + lines.length;
  return {
    page: { lines, hasMore, ...(reachedEnd && { totalLines: count }), encoding: describeEncoding(choice) },
    whole,
  };
}

/** Latin-1 maps each byte to one character, so every other byte comes back unchanged. */
function foldBase64(line: Buffer): Buffer {
  const text = line.toString('latin1').replace(BASE64_RUN, ({ length }) => `[${length} characters of base64]`);
  return Buffer.from(text, 'latin1');
}
