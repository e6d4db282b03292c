// One page of a text file's lines, in constant memory.
import type { LinePage, LineQuery } from '@helve/core';
import { firstChars } from '@helve/core';
import { UTF8 } from './encoding/codec.ts';
import { describeEncoding, detectEncoding } from './encoding/detect.ts';
import { detectLayout, HEAD_SIZE, withoutCutCharacter } from './encoding/layout.ts';
import { CHUNK_SIZE, chunksOf, scanLines } from './scan.ts';
import type { Source } from './source.ts';

const ROOM_FOR_NUMBER = 10;
const MAX_BYTES_PER_UNIT = 4;

/** `whole` is the file's content, if it is small enough to have been read in one piece. Undefined if it is binary. */
export async function readPage(
  source: Source,
  query: LineQuery,
  signal: AbortSignal,
): Promise<{ page: LinePage; whole?: Buffer } | undefined> {
  const whole = source.size <= CHUNK_SIZE ? source.read() : undefined;
  const head = whole ?? source.read(0, HEAD_SIZE);
  const layout = detectLayout(head, query.encoding);
  if (!layout) return undefined;

  const pieces: { bytes: Buffer; size: number }[] = [];
  const maxPieceSize = (query.maxLineLength + 2) * MAX_BYTES_PER_UNIT;
  let room = query.maxLength * MAX_BYTES_PER_UNIT;
  const separator = (layout.wide ?? UTF8).encode(layout.separator) as Buffer;
  const { count, reachedEnd } = await scanLines(whole ? [whole] : chunksOf(source, signal), {
    separator,
    firstByte: layout.bomSize,
    firstLine: query.offset,
    onLine(start, size) {
      // A small file is scanned to its end, to count its lines.
      if (pieces.length >= query.limit || room <= 0) return whole !== undefined;
      const length = Math.min(size, maxPieceSize);
      const bytes = whole?.subarray(start, start + length) ?? source.read(start, length);
      pieces.push({ bytes: length < size && !layout.wide ? withoutCutCharacter(bytes) : bytes, size });
      room -= length + ROOM_FOR_NUMBER;
      return true;
    },
  });

  // A large file is judged by its head and this page. Its head alone is often plain ASCII.
  const evidence =
    whole ?? Buffer.concat([withoutCutCharacter(head), ...pieces.flatMap(({ bytes }) => [separator, bytes])]);
  const detection = await detectEncoding(evidence.subarray(layout.bomSize), layout, query.encoding);
  const lines: LinePage['lines'] = [];
  let length = 0;
  for (const { bytes, size } of pieces) {
    const text = detection.codec.decode(bytes).replace(/\r$/, '');
    const isCut = text.length > query.maxLineLength || bytes.length < size;
    length += Math.min(text.length, query.maxLineLength) + ROOM_FOR_NUMBER;
    if (length > query.maxLength && lines.length > 0) break;
    lines.push(isCut ? { text: firstChars(text, query.maxLineLength), fullSize: size } : { text });
  }
  const hasMore = count >= query.offset + lines.length;
  return {
    page: { lines, hasMore, ...(reachedEnd && { totalLines: count }), encoding: describeEncoding(detection) },
    whole,
  };
}
