import fs from 'node:fs';
import { parseJson } from '@helve/core/internal';

const NEWLINE = 0x0a;

/** A file's JSON lines, read a chunk at a time. A line that a crash tore gives undefined. */
export function* readJsonLines(file: string, chunkSize = 2 ** 20): Generator<unknown> {
  const descriptor = fs.openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(chunkSize);
    let begun: Buffer[] = [];
    for (let length = fs.readSync(descriptor, buffer); length > 0; length = fs.readSync(descriptor, buffer)) {
      let rest = buffer.subarray(0, length);
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        const line = begun.length ? Buffer.concat([...begun, rest.subarray(0, end)]) : rest.subarray(0, end);
        if (line.length) yield parseJson(line.toString());
        [begun, rest] = [[], rest.subarray(end + 1)];
      }
      if (rest.length) begun.push(Buffer.from(rest));
    }
    if (begun.length) yield parseJson(Buffer.concat(begun).toString());
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Appends JSON lines. What cannot be written now (the disk is full) is kept, and goes first at the next `flush`. */
export class LineWriter {
  readonly #file: string;
  readonly #unwritten: Buffer[] = [];
  #descriptor: number | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  get isBehind(): boolean {
    return this.#unwritten.length > 0;
  }

  add(value: unknown): void {
    this.#unwritten.push(Buffer.from(`${JSON.stringify(value)}\n`));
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

  /** A torn last line is ended, not cut off: nothing in the file is ever changed. */
  #open(): number {
    const descriptor = fs.openSync(this.#file, 'a+', 0o600);
    const { size } = fs.fstatSync(descriptor);
    const last = Buffer.of(NEWLINE);
    if (size) fs.readSync(descriptor, last, 0, 1, size - 1);
    if (last[0] !== NEWLINE) this.#unwritten.unshift(Buffer.of(NEWLINE));
    return descriptor;
  }
}
