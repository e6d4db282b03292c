import { createHash } from 'node:crypto';
import { HEADER_BYTES, type Index, type IndexEntry, parseIndex } from './index-entries.ts';

/** A path has several entries while it has a merge conflict. */
type Entries = Map<string, IndexEntry[]>;

/**
 * Takes some changes, given oldest first, out of an index, and keeps what was staged for other paths. A missing version
 * is an empty index. Undefined if one of their paths was staged again, or an index has a form that is not written here.
 */
export function withoutStaging(
  current: Buffer,
  changes: readonly { before: Buffer | undefined; after: Buffer | undefined }[],
): Buffer | undefined {
  const index = parseIndex(current);
  const entries = entriesOf(index);
  if (!index || !entries) return undefined;
  let { version } = index;
  for (const change of changes.toReversed()) {
    const [old, staged] = [change.before, change.after].map((bytes) =>
      bytes ? parseIndex(bytes) : { ...index, entries: [] },
    );
    const [before, after] = [entriesOf(old), entriesOf(staged)];
    if (!old || !before || !after) return undefined;
    version = Math.max(version, old.version);
    for (const path of new Set([...before.keys(), ...after.keys()])) {
      if (isSame(path, before, after) || isSame(path, entries, before)) continue;
      if (!isSame(path, entries, after)) return undefined;
      entries.set(path, before.get(path) ?? []);
    }
  }
  const paths = [...entries.keys()].filter((path) => entries.get(path)?.length).sort();
  if (hasFileAsFolder(paths)) return undefined;
  return write({ ...index, version, entries: paths.flatMap((path) => entries.get(path) ?? []) });
}

function entriesOf(index: Index | undefined): Entries | undefined {
  if (!index || index.version > 3 || hasRequiredExtension(index.extensions)) return undefined;
  const entries: Entries = new Map();
  for (const entry of index.entries) {
    // Latin-1 strings sort by their bytes, as git requires.
    const path = entry.path.toString('latin1');
    entries.set(path, [...(entries.get(path) ?? []), entry]);
  }
  return entries;
}

/** A split or sparse index has an extension with a lowercase name. The others are caches, which git makes again. */
function hasRequiredExtension(extensions: Buffer): boolean {
  for (let start = 0; start + 8 <= extensions.length; start += 8 + extensions.readUInt32BE(start + 4)) {
    if (/[a-z]/.test(extensions.toString('latin1', start, start + 1))) return true;
  }
  return false;
}

function isSame(path: string, a: Entries, b: Entries): boolean {
  const stagedIn = (entries: Entries): Buffer => Buffer.concat(entries.get(path)?.map(({ staged }) => staged) ?? []);
  return stagedIn(a).equals(stagedIn(b));
}

function hasFileAsFolder(paths: readonly string[]): boolean {
  const files = new Set(paths);
  return paths.some((path) => [...path.matchAll(/\//g)].some(({ index }) => files.has(path.slice(0, index))));
}

function write({ version, algorithm, entries }: Index): Buffer {
  const header = Buffer.alloc(HEADER_BYTES, 'DIRC');
  header.writeUInt32BE(version, 4);
  header.writeUInt32BE(entries.length, 8);
  const body = Buffer.concat([header, ...entries.map(({ bytes }) => bytes)]);
  return Buffer.concat([body, createHash(algorithm).update(body).digest()]);
}
