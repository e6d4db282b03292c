// Finds where lines are in a file's bytes, without decoding them.
import type { FileReader } from './reader.ts';

/** A multiple of the code unit size of every encoding. */
export const CHUNK_SIZE = 4 * 2 ** 20;

interface ScanOptions {
  separator: Buffer;
  firstByte: number;
  /** One-based. Earlier lines are only counted. */
  firstLine: number;
  /** Returns whether to continue. */
  onLine(start: number, size: number): boolean;
}

export async function scanLines(
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
  { separator, firstByte, firstLine, onLine }: ScanOptions,
): Promise<{ count: number; reachedEnd: boolean }> {
  const unit = separator.length;
  const needle = unit === 1 ? separator.readUInt8() : separator;
  let count = 0;
  let size = 0;
  let start = firstByte;
  for await (const chunk of chunks) {
    const base = size;
    size += chunk.length;
    const skippable = typeof needle === 'number' && chunk.length === CHUNK_SIZE ? countByte(chunk, needle) : 0;
    if (skippable > 0 && count + skippable < firstLine) {
      count += skippable;
      start = base + chunk.lastIndexOf(needle) + 1;
      continue;
    }
    for (let at = chunk.indexOf(needle); at >= 0; at = chunk.indexOf(needle, at + 1)) {
      // In UTF-16, the same bytes can straddle two other characters.
      if (at % unit !== 0) continue;
      if (++count >= firstLine && !onLine(start, base + at - start)) return { count, reachedEnd: false };
      start = base + at + unit;
    }
  }
  if (start < size && ++count >= firstLine) onLine(start, size - start);
  return { count, reachedEnd: true };
}

/** Each chunk is overwritten by the next. */
export async function* chunksOf(reader: FileReader, signal: AbortSignal): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(CHUNK_SIZE);
  for (let offset = 0; offset < reader.size; offset += CHUNK_SIZE) {
    yield reader.readInto(buffer, offset);
    await new Promise((resume) => setImmediate(resume));
    signal.throwIfAborted();
  }
}

/** Counts four bytes at a time. Calling `indexOf` for each line of a large log takes several times as long. */
function countByte(chunk: Buffer, byte: number): number {
  const words = new Int32Array(chunk.buffer, chunk.byteOffset, chunk.length / 4);
  const wanted = byte * 0x01010101;
  let count = 0;
  for (let index = 0; index < words.length; index++) {
    const word = (words[index] ?? 0) ^ wanted;
    // Leaves a 1 in each byte that is now zero. The product sums the four into the top byte.
    const hits = (~(((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) >>> 7) & 0x01010101;
    count += Math.imul(hits, 0x01010101) >>> 24;
  }
  return count;
}
