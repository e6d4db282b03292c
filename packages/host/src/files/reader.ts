import { closeSync, constants, fstatSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { ToolError } from '@helve/core';
import { codeOf } from '@helve/system';
import { fileError, formatMegabytes } from './errors.ts';

/** A path that the guard has authorized. `path` is the form to show in messages. */
export interface ResolvedPath {
  path: string;
  realPath: string;
}

/** The largest file that is loaded into memory. */
export const MAX_LOADED_SIZE = 128 * 2 ** 20;
/** The read limit for a file that reports a size of 0. Files under /proc do, and some of them are endless. */
const MAX_SIZE_IF_UNREPORTED = 2 ** 20;
const PIECE_SIZE = 2 ** 20;

export function statOf({ path, realPath }: ResolvedPath): Stats | undefined {
  try {
    return statSync(realPath, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw fileError('read', path, error);
  }
}

export function checkIsFile(path: string, stats: Stats): void {
  if (stats.isDirectory()) throw new ToolError(`${path} is a folder. Name a file in it.`);
  if (stats.isFile()) return;
  const kind = stats.isFIFO() ? 'named pipe' : stats.isSocket() ? 'socket' : 'device';
  throw new ToolError(`${path} is a ${kind}, not a file. It could block for ever, so use a command with a timeout.`);
}

/** An open regular file. Reads are synchronous, which for a typical file is faster than using the thread pool. */
export class FileReader {
  readonly path: string;
  readonly size: number;
  readonly #descriptor: number;

  constructor({ path, realPath }: ResolvedPath) {
    this.path = path;
    try {
      // The flags protect against a link or a pipe that was put here after the path was authorized.
      this.#descriptor = openSync(realPath, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    } catch (error) {
      throw fileError('read', path, error);
    }
    this.size = fstatSync(this.#descriptor).size;
  }

  /** Fills `buffer` from `offset`, and returns the part that was filled. */
  readInto(buffer: Buffer, offset: number): Buffer {
    let filled = 0;
    try {
      for (let count = -1; count !== 0 && filled < buffer.length; filled += count) {
        count = readSync(this.#descriptor, buffer, filled, buffer.length - filled, offset + filled);
      }
    } catch (error) {
      throw fileError('read', this.path, error);
    }
    return buffer.subarray(0, filled);
  }

  read(offset = 0, length = Infinity): Buffer {
    const size = Math.max(0, Math.min(length, (this.size || MAX_SIZE_IF_UNREPORTED) - offset));
    if (size > MAX_LOADED_SIZE) {
      throw new ToolError(
        `${this.path} is ${formatMegabytes(this.size)}, and at most ${formatMegabytes(MAX_LOADED_SIZE)} can be loaded whole. Use a command that streams it.`,
      );
    }
    return this.readInto(Buffer.allocUnsafe(size), offset);
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

export function readRange(target: ResolvedPath, offset?: number, length?: number): Buffer {
  const reader = new FileReader(target);
  try {
    return reader.read(offset, length);
  } finally {
    reader.close();
  }
}

/** Compares in chunks, so that a large file is not in memory twice. */
export function hasContent(target: ResolvedPath, content: Buffer): boolean {
  const reader = new FileReader(target);
  try {
    const piece = Buffer.allocUnsafe(Math.min(content.length + 1, PIECE_SIZE));
    for (let offset = 0; offset <= content.length; offset += piece.length) {
      if (!reader.readInto(piece, offset).equals(content.subarray(offset, offset + piece.length))) return false;
    }
    return true;
  } finally {
    reader.close();
  }
}
