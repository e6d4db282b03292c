import { createHash } from 'node:crypto';
import { closeSync, constants, fstatSync, ftruncateSync, openSync, readSync, writeSync } from 'node:fs';

/** A stream of bytes. All chunks share one buffer, so each must be consumed before the next is read. */
export type Chunks = Iterable<Uint8Array>;

/** Where a file's bytes are kept. */
export interface StoredContent {
  hash: string;
  size: number;
  /** The pack's path. */
  pack: string;
  offset: number;
  /** Set instead of `pack` for content that is not stored yet, such as the result of a merge. */
  bytes?: Buffer;
}

export class DamagedError extends Error {}

export const PRIVATE_FILE = 0o600;
const buffer = Buffer.allocUnsafe(256 * 1024);

/**
 * The contents of many files, concatenated in one file that has one writer. This is several times faster than storing a
 * file for each.
 */
export class Pack {
  readonly path: string;
  #descriptor: number | undefined;
  #end = 0;

  constructor(path: string) {
    this.path = path;
  }

  /** Stores the bytes, unless `find` knows of a copy that is stored already. */
  add(chunks: Chunks, find: (hash: string) => StoredContent | undefined): StoredContent {
    return this.batch((descriptor) => {
      const offset = this.#end;
      try {
        const { hash, size } = digest(chunks, (chunk, at) => writeAll(descriptor, chunk, offset + at));
        const known = find(hash);
        if (known) ftruncateSync(descriptor, offset);
        else this.#end += size;
        return known ?? { hash, size, pack: this.path, offset };
      } catch (error) {
        // Free the space again, in case the disk is full.
        ftruncateSync(descriptor, offset);
        throw error;
      }
    });
  }

  /** Holds the file open while `work` adds to it. */
  batch<Result>(work: (descriptor: number) => Result): Result {
    if (this.#descriptor !== undefined) return work(this.#descriptor);
    const descriptor = openSync(this.path, constants.O_WRONLY | constants.O_CREAT, PRIVATE_FILE);
    try {
      this.#descriptor = descriptor;
      this.#end = fstatSync(descriptor).size;
      return work(descriptor);
    } finally {
      this.#descriptor = undefined;
      closeSync(descriptor);
    }
  }
}

/** Hashes the bytes without storing them. The result can be compared, but not read back. */
export const hashOnly = (chunks: Chunks): StoredContent => ({ ...digest(chunks), pack: '', offset: 0 });

export const inMemory = (bytes: Buffer): StoredContent => ({ ...hashOnly([bytes]), bytes });

/** Holds the bytes in memory. */
export const collect = (chunks: Chunks): StoredContent => inMemory(concat(chunks));

/** Throws after the last chunk if the bytes do not match their hash. */
export function* readContent({ pack, offset, size, hash, bytes }: StoredContent): Chunks {
  if (bytes) return yield bytes;
  const descriptor = openSync(pack, 'r');
  try {
    const found = createHash('sha256');
    for (const chunk of chunksOf(descriptor, offset, size)) {
      found.update(chunk);
      yield chunk;
    }
    if (found.digest('base64url') !== hash) throw new DamagedError(`A saved copy in ${pack} is damaged.`);
  } finally {
    closeSync(descriptor);
  }
}

export const readBytes = (content: StoredContent): Buffer => concat(readContent(content));

const concat = (chunks: Chunks): Buffer => Buffer.concat(Array.from(chunks, (chunk) => Buffer.from(chunk)));

export function* chunksOf(descriptor: number, offset: number, size: number): Chunks {
  for (let done = 0; done < size; ) {
    const length = readSync(descriptor, buffer, 0, Math.min(buffer.length, size - done), offset + done);
    if (length === 0) return;
    done += length;
    yield buffer.subarray(0, length);
  }
}

/** Makes the content all that the file holds. */
export function writeContent(file: string | Buffer, flags: string | number, content: StoredContent): void {
  const descriptor = openSync(file, flags, PRIVATE_FILE);
  try {
    let size = 0;
    for (const chunk of readContent(content)) {
      writeAll(descriptor, chunk, size);
      size += chunk.length;
    }
    ftruncateSync(descriptor, size);
  } finally {
    closeSync(descriptor);
  }
}

function writeAll(descriptor: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
  }
}

function digest(chunks: Chunks, each?: (chunk: Uint8Array, at: number) => void): { hash: string; size: number } {
  const hash = createHash('sha256');
  let size = 0;
  for (const chunk of chunks) {
    hash.update(chunk);
    each?.(chunk, size);
    size += chunk.length;
  }
  return { hash: hash.digest('base64url'), size };
}
