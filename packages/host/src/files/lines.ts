// One page of a text file's lines, in constant memory.
import { setImmediate } from 'node:timers/promises';
import type { LinePage, LineQuery } from '@helve/core';
import { headOf } from '@helve/core/internal';
import { UTF8 } from './encoding/codec.ts';
import { describeEncoding, detectEncoding } from './encoding/detect.ts';
import { detectLayout, HEAD_SIZE, withoutCutCharacter } from './encoding/layout.ts';
import type { Source } from './source.ts';

/** A file up to this size is read in one piece. It is a multiple of every encoding's unit. */
const CHUNK_SIZE = 4 * 2 ** 20;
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
  let count = 0;
  const separator = (layout.wide ?? UTF8).encode(layout.separator) as Buffer;
  const reachedEnd = await scanLines(
    whole ? [whole] : chunksOf(source, signal),
    separator,
    layout.bomSize,
    (start, size) => {
      if (++count < query.offset) return true;
      if (pieces.length >= query.limit || room <= 0) return whole !== undefined;
      const length = Math.min(size, maxPieceSize);
      const bytes = whole?.subarray(start, start + length) ?? source.read(start, length);
      pieces.push({ bytes: length < size && !layout.wide ? withoutCutCharacter(bytes) : bytes, size });
      room -= length + ROOM_FOR_NUMBER;
      return true;
    },
  );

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
    lines.push(isCut ? { text: headOf(text, query.maxLineLength), fullSize: size } : { text });
  }
  const hasMore = count >= query.offset + lines.length;
  return {
    page: { lines, hasMore, ...(reachedEnd && { totalLines: count }), encoding: describeEncoding(detection) },
    whole,
  };
}

/** Tells `onLine` where each line is, until it returns false. Gives whether the end was reached. */
async function scanLines(
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
  separator: Buffer,
  firstByte: number,
  onLine: (start: number, size: number) => boolean,
): Promise<boolean> {
  const unit = separator.length;
  const needle = unit === 1 ? separator.readUInt8() : separator;
  let base = 0;
  let start = firstByte;
  for await (const chunk of chunks) {
    for (let at = chunk.indexOf(needle); at >= 0; at = chunk.indexOf(needle, at + 1)) {
      // In UTF-16, the same bytes can straddle two other characters.
      if (at % unit !== 0) continue;
      if (!onLine(start, base + at - start)) return false;
      start = base + at + unit;
    }
    base += chunk.length;
  }
  if (start < base) onLine(start, base - start);
  return true;
}

async function* chunksOf(source: Source, signal: AbortSignal): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_SIZE);
  for (let offset = 0; offset < source.size; offset += CHUNK_SIZE) {
    yield source.readInto(buffer, offset);
    await setImmediate();
    signal.throwIfAborted();
  }
}
