// The format is described in gitformat-index(5).
import { createHash } from 'node:crypto';
import { attempt } from '@helve/system';

const HEADER_BYTES = 12;
const MODE_OFFSET = 24;
const ID_OFFSET = 40;
const HAS_EXTENDED_FLAGS = 0x4000;
export const OBJECT_FORMATS = [
  ['sha1', 20],
  ['sha256', 32],
] as const;

/**
 * A hash of an index's paths, modes, object ids and flags. It leaves out the file times and caches, which `git status`
 * rewrites. Undefined if the index is corrupt.
 */
export function hashIndexEntries(index: Buffer): string | undefined {
  if (index.toString('latin1', 0, 4) !== 'DIRC') return undefined;
  for (const [algorithm, idBytes] of OBJECT_FORMATS) {
    const [body, checksum] = [index.subarray(0, -idBytes), index.subarray(-idBytes)];
    // With index.skipHash, git writes zeros in place of the checksum.
    const isIntact =
      checksum.every((byte) => byte === 0) || createHash(algorithm).update(body).digest().equals(checksum);
    const hash = isIntact && attempt(() => hashEntries(body, idBytes));
    if (hash) return hash;
  }
  return undefined;
}

/** Throws if an entry runs past the end. */
function hashEntries(body: Buffer, idBytes: number): string {
  const entries = Buffer.from(body);
  const isCompressed = entries.readUInt32BE(4) === 4;
  let start = HEADER_BYTES;
  for (let left = entries.readUInt32BE(8); left > 0; left--) {
    const flags = start + ID_OFFSET + idBytes;
    let name = flags + (entries.readUInt16BE(flags) & HAS_EXTENDED_FLAGS ? 4 : 2);
    // In version 4, a name starts with a number of variable length, whose last byte can be zero.
    if (isCompressed) while (entries.readUInt8(name++) & 0x80);
    const end = entries.indexOf(0, name);
    if (end < 0) throw new RangeError('An index entry has no end.');
    entries.fill(0, start, start + MODE_OFFSET).fill(0, start + MODE_OFFSET + 4, start + ID_OFFSET);
    start = isCompressed ? end + 1 : start + ((end - start + 8) & ~7);
  }
  return createHash('sha256').update(entries.subarray(HEADER_BYTES, start)).digest('base64url');
}
