import fs from 'node:fs';
import { parseJson } from './json.ts';

const NEWLINE = 0x0a;
const PRIVATE_FILE = 0o600;
const LINES_PER_WRITE = 1000;

interface ReadOptions {
  /** The byte offset to start at. */
  start?: number;
  chunkSize?: number;
}

/** Reads a JSON Lines file in chunks. A damaged line, such as one cut off by a crash, yields undefined. */
export function* readJsonLines(file: string, { start = 0, chunkSize = 2 ** 14 }: ReadOptions = {}): Generator<unknown> {
  const descriptor = fs.openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(chunkSize);
    let partial: Buffer[] = [];
    for (let position = start, length = -1; length !== 0; position += length) {
      length = fs.readSync(descriptor, buffer, 0, chunkSize, position);
      let rest = buffer.subarray(0, length);
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        const line = partial.length ? Buffer.concat([...partial, rest.subarray(0, end)]) : rest.subarray(0, end);
        if (line.length) yield parseJson(line.toString());
        [partial, rest] = [[], rest.subarray(end + 1)];
      }
      if (rest.length) partial.push(Buffer.from(rest));
    }
    if (partial.length) yield parseJson(Buffer.concat(partial).toString());
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Appends to a private JSON Lines file. If a flush fails, as on a full disk, the next one continues where it stopped. */
export class JsonLinesWriter {
  readonly #file: string;
  readonly #unwritten: Buffer[] = [];
  #descriptor: number | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  get hasUnwritten(): boolean {
    return this.#unwritten.length > 0;
  }

  /** The values are written by one system call, so other processes can append to the same file. */
  add(...values: unknown[]): void {
    this.#unwritten.push(Buffer.from(values.map((value) => `${JSON.stringify(value)}\n`).join('')));
  }

  flush(): void {
    this.#descriptor ??= this.#open();
    for (let bytes = this.#unwritten[0]; bytes; bytes = this.#unwritten[0]) {
      const written = fs.writeSync(this.#descriptor, bytes);
      if (written < bytes.length) this.#unwritten[0] = bytes.subarray(written);
      else this.#unwritten.shift();
    }
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  /** An unfinished last line gets a line break, so that it cannot damage the next one. Existing bytes never change. */
  #open(): number {
    const descriptor = fs.openSync(this.#file, 'a+', PRIVATE_FILE);
    const { size } = fs.fstatSync(descriptor);
    const last = Buffer.of(NEWLINE);
    if (size) fs.readSync(descriptor, last, 0, 1, size - 1);
    if (last[0] !== NEWLINE) this.#unwritten.unshift(Buffer.of(NEWLINE));
    return descriptor;
  }
}

/** Opens the file, appends one line for each value, and closes it. */
export function appendJsonLines(file: string, values: readonly unknown[]): void {
  const writer = new JsonLinesWriter(file);
  try {
    for (let start = 0; start < values.length; start += LINES_PER_WRITE) {
      writer.add(...values.slice(start, start + LINES_PER_WRITE));
      writer.flush();
    }
  } finally {
    writer.close();
  }
}
