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

  const pieces: { bytes: Buffer; size: number }[] = [];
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
      const length = Math.min(size, maxPieceSize);
      const bytes = whole?.subarray(start, start + length) ?? reader.read(start, length);
      pieces.push({ bytes: length < size && !format.wideCodec ? dropPartialCharacter(bytes) : bytes, size });
      budget -= length + LINE_NUMBER_WIDTH;
      return true;
    },
  });

  // A large file's encoding is detected from its head and this page, because the head alone is often plain ASCII.
  const sample =
    whole ?? Buffer.concat([dropPartialCharacter(head), ...pieces.flatMap(({ bytes }) => [separator, bytes])]);
  const choice = chooseCodec(sample.subarray(format.bomSize), format, query.encoding);
  const lines: LinePage['lines'] = [];
  let length = 0;
  for (const { bytes, size } of pieces) {
    const text = choice.codec.decode(bytes).replace(/\r$/, '');
    const isTruncated = text.length > query.maxLineLength || bytes.length < size;
    length += Math.min(text.length, query.maxLineLength) + LINE_NUMBER_WIDTH;
    if (length > query.maxLength && lines.length > 0) break;
    lines.push(isTruncated ? { text: firstChars(text, query.maxLineLength), fullSize: size } : { text });
  }
  const hasMore = count >= query.offset + lines.length;
  return {
    page: { lines, hasMore, ...(reachedEnd && { totalLines: count }), encoding: describeEncoding(choice) },
    whole,
  };
}
