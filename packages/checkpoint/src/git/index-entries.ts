// The format is described in gitformat-index(5).
import { createHash } from 'node:crypto';
import { attempt } from '@helve/system';

export const HEADER_BYTES = 12;
const MODE_OFFSET = 24;
const ID_OFFSET = 40;
const HAS_EXTENDED_FLAGS = 0x4000;
export const OBJECT_FORMATS = [
  ['sha1', 20],
  ['sha256', 32],
] as const;

export interface Index {
  version: number;
  algorithm: string;
  entries: IndexEntry[];
  /** The bytes between the entries and the checksum. */
  extensions: Buffer;
}

export interface IndexEntry {
  bytes: Buffer;
  /** The bytes without the file times and sizes, which `git status` rewrites. */
  staged: Buffer;
  /** In version 4, it is only the part that differs from the previous path. */
  path: Buffer;
}

/** A hash of an index's paths, modes, object ids and flags. Undefined if the index is corrupt. */
export function hashIndexEntries(index: Buffer): string | undefined {
  return withBody(index, (body, idBytes) => {
    const { staged, end } = scanEntries(body, idBytes);
    return createHash('sha256').update(staged.subarray(HEADER_BYTES, end)).digest('base64url');
  });
}

/** Undefined if the index is corrupt. */
export function parseIndex(index: Buffer): Index | undefined {
  return withBody(index, (body, idBytes, algorithm) => {
    const { staged, end, offsets } = scanEntries(body, idBytes);
    const entries = offsets.map(([start, name, nameEnd], position) => {
      const next = offsets[position + 1]?.[0] ?? end;
      return {
        bytes: body.subarray(start, next),
        staged: staged.subarray(start, next),
        path: body.subarray(name, nameEnd),
      };
    });
    return { version: body.readUInt32BE(4), algorithm, entries, extensions: body.subarray(end) };
  });
}

function withBody<Result>(
  index: Buffer,
  read: (body: Buffer, idBytes: number, algorithm: string) => Result,
): Result | undefined {
  if (index.toString('latin1', 0, 4) !== 'DIRC') return undefined;
  for (const [algorithm, idBytes] of OBJECT_FORMATS) {
    const [body, checksum] = [index.subarray(0, -idBytes), index.subarray(-idBytes)];
    // With index.skipHash, git writes zeros in place of the checksum.
    const isIntact =
      checksum.every((byte) => byte === 0) || createHash(algorithm).update(body).digest().equals(checksum);
    const result = isIntact && attempt(() => read(body, idBytes, algorithm));
    if (result) return result;
  }
  return undefined;
}

type EntryOffsets = [start: number, name: number, nameEnd: number];

/** Throws if an entry runs past the end. */
function scanEntries(body: Buffer, idBytes: number): { staged: Buffer; end: number; offsets: EntryOffsets[] } {
  const staged = Buffer.from(body);
  const offsets: EntryOffsets[] = [];
  const isCompressed = staged.readUInt32BE(4) === 4;
  let start = HEADER_BYTES;
  for (let left = staged.readUInt32BE(8); left > 0; left--) {
    const flags = start + ID_OFFSET + idBytes;
    let name = flags + (staged.readUInt16BE(flags) & HAS_EXTENDED_FLAGS ? 4 : 2);
    // In version 4, a name starts with a number of variable length, whose last byte can be zero.
    if (isCompressed) while (staged.readUInt8(name++) & 0x80);
    const end = staged.indexOf(0, name);
    if (end < 0) throw new RangeError('An index entry has no end.');
    staged.fill(0, start, start + MODE_OFFSET).fill(0, start + MODE_OFFSET + 4, start + ID_OFFSET);
    offsets.push([start, name, end]);
    start = isCompressed ? end + 1 : start + ((end - start + 8) & ~7);
  }
  return { staged, end: start, offsets };
}
