import { closeSync, constants, fstatSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { ToolError } from '@helve/core';
import { codeOf } from '@helve/system';
import { failure, megabytes } from './failure.ts';

/** A path that the guard has cleared, and how messages spell it. */
export interface Place {
  path: string;
  realPath: string;
}

/** The most that is held in memory at once. */
export const MAX_WHOLE_SIZE = 128 * 2 ** 20;
/** Files under /proc claim to be empty, and some have no end. */
const MAX_UNSIZED = 2 ** 20;
const PIECE_SIZE = 2 ** 20;

export function statOf({ path, realPath }: Place): Stats | undefined {
  try {
    return statSync(realPath, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw failure('read', path, error);
  }
}

export function checkIsFile(path: string, stats: Stats): void {
  if (stats.isDirectory()) throw new ToolError(`${path} is a folder. Name a file in it.`);
  if (stats.isFile()) return;
  const kind = stats.isFIFO() ? 'named pipe' : stats.isSocket() ? 'socket' : 'device';
  throw new ToolError(`${path} is a ${kind}, not a file. It could block for ever, so use a command with a timeout.`);
}

/** An open regular file. Calls are synchronous: for a usual file that takes less than one hand-over to a thread. */
export class Source {
  readonly path: string;
  readonly size: number;
  readonly #descriptor: number;

  constructor({ path, realPath }: Place) {
    this.path = path;
    try {
      // The flags matter if a link or a pipe was put here since the path was cleared.
      this.#descriptor = openSync(realPath, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    } catch (error) {
      throw failure('read', path, error);
    }
    this.size = fstatSync(this.#descriptor).size;
  }

  /** Fills `buffer` from `offset`, and gives the part that was filled. */
  readInto(buffer: Buffer, offset: number): Buffer {
    let filled = 0;
    try {
      for (let count = -1; count !== 0 && filled < buffer.length; filled += count) {
        count = readSync(this.#descriptor, buffer, filled, buffer.length - filled, offset + filled);
      }
    } catch (error) {
      throw failure('read', this.path, error);
    }
    return buffer.subarray(0, filled);
  }

  read(offset = 0, length = Infinity): Buffer {
    const size = Math.max(0, Math.min(length, (this.size || MAX_UNSIZED) - offset));
    if (size > MAX_WHOLE_SIZE) {
      throw new ToolError(
        `${this.path} is ${megabytes(this.size)}, and at most ${megabytes(MAX_WHOLE_SIZE)} can be loaded whole. Use a command that streams it.`,
      );
    }
    return this.readInto(Buffer.allocUnsafe(size), offset);
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

export function readRange(place: Place, offset?: number, length?: number): Buffer {
  const source = new Source(place);
  try {
    return source.read(offset, length);
  } finally {
    source.close();
  }
}

/** Compares a piece at a time, so a large file is not held twice. */
export function holds(place: Place, content: Buffer): boolean {
  const source = new Source(place);
  try {
    const piece = Buffer.allocUnsafe(Math.min(content.length + 1, PIECE_SIZE));
    for (let offset = 0; offset <= content.length; offset += piece.length) {
      if (!source.readInto(piece, offset).equals(content.subarray(offset, offset + piece.length))) return false;
    }
    return true;
  } finally {
    source.close();
  }
}
