import { createHash } from 'node:crypto';
import { closeSync, constants, fstatSync, ftruncateSync, openSync, readSync, writeSync } from 'node:fs';

/** Bytes in pieces. All pieces share one buffer, so each must be used before the next is taken. */
export type Chunks = Iterable<Uint8Array>;

/** Where a file's bytes are kept. */
export interface Content {
  hash: string;
  size: number;
  /** The pack's path. */
  pack: string;
  offset: number;
}

export class DamagedError extends Error {}

export const PRIVATE_FILE = 0o600;
const buffer = Buffer.allocUnsafe(256 * 1024);

/** Many files' bytes, end to end in one file, with one writer. A file apiece would cost several times as much. */
export class Pack {
  readonly path: string;
  #descriptor: number | undefined;
  #end = 0;

  constructor(path: string) {
    this.path = path;
  }

  /** Stores the bytes, unless `find` knows of a copy that is stored already. */
  add(chunks: Chunks, find: (hash: string) => Content | undefined): Content {
    return this.batch((descriptor) => {
      const offset = this.#end;
      try {
        const { hash, size } = digest(chunks, (chunk, at) => writeAll(descriptor, chunk, offset + at));
        const known = find(hash);
        if (known) ftruncateSync(descriptor, offset);
        else this.#end += size;
        return known ?? { hash, size, pack: this.path, offset };
      } catch (error) {
        // On a full disk, give the room back.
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

/** A content that can be compared, but not read back. */
export const hashOnly = (chunks: Chunks): Content => ({ ...digest(chunks), pack: '', offset: 0 });

/** Throws after the last piece if the bytes are not the ones that were stored. */
export function* readContent({ pack, offset, size, hash }: Content): Chunks {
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

export function* chunksOf(descriptor: number, offset: number, size: number): Chunks {
  for (let done = 0; done < size; ) {
    const length = readSync(descriptor, buffer, 0, Math.min(buffer.length, size - done), offset + done);
    if (length === 0) return;
    done += length;
    yield buffer.subarray(0, length);
  }
}

export function writeAll(descriptor: number, bytes: Uint8Array, position: number): void {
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
