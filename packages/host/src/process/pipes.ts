// Node and Bun give a child sockets, on which `echo > /dev/stderr` fails, and cannot say when all that an ended
// command wrote has been read. A named pipe has neither fault. Bun cannot watch one, so it is polled.
import { execFile } from 'node:child_process';
import { closeSync, constants, existsSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { HostEnvironment } from '@helve/sandbox';
import { findUtility, missing } from '@helve/sandbox';
import { codeOf } from '@helve/system';

/** The chunk is only valid during the call. */
export type Sink = (chunk: Buffer) => void;

const BATCH = 8;
/** Most commands have ended by then, and are read once. */
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 50;
/** A writer that sent this much since the last read probably has more, and cannot wait a timer's millisecond. */
const BURST_BYTES = 4096;
const BURST_MS = 2;
/**
 * Lets a fast writer half fill the pipe again: finding it empty costs an exception, and its memory. It is spent spinning,
 * since even the shortest sleep leaves the writer blocked on a full pipe for most of it.
 */
const REFILL_MS = 0.02;
/** No pipe holds more, so one drain gets all that was written before it, yet ends under an endless writer. */
const DRAIN_BYTES = 1 << 20;

const buffer = Buffer.allocUnsafe(1 << 16);
const neverSet = new Int32Array(new SharedArrayBuffer(4));
const nap = (ms: number): unknown => Atomics.wait(neverSet, 0, 0, ms);

function spin(ms: number): void {
  for (const end = performance.now() + ms; performance.now() < end; );
}

export class Pipe {
  readonly writeEnd: number;
  readonly closed: Promise<void>;
  sink: Sink;
  readonly #readEnd: number;
  #onClose = (): void => {};
  #isOpen = true;
  #timer?: NodeJS.Timeout;
  #lastData = performance.now();
  #lastBurst = Number.NEGATIVE_INFINITY;

  constructor(path: string, sink: Sink) {
    this.sink = sink;
    this.#readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    this.writeEnd = openSync(path, constants.O_WRONLY);
    this.closed = new Promise((resolve) => {
      this.#onClose = resolve;
    });
  }

  /** False once every writer has gone. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Call it once the child has `writeEnd`. */
  listen(): void {
    closeSync(this.writeEnd);
    this.#timer = setTimeout(this.#poll, FIRST_PAUSE_MS).unref();
  }

  /** Hands what is waiting to the sink. */
  drain(): void {
    for (let total = 0, length = 1; length > 0 && total < DRAIN_BYTES; total += length) length = this.#read();
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    clearTimeout(this.#timer);
    closeSync(this.#readEnd);
    this.#onClose();
  }

  /** Passes on one chunk, and gives its length. */
  #read(): number {
    if (!this.#isOpen) return 0;
    let length = 0;
    try {
      length = readSync(this.#readEnd, buffer, 0, buffer.length, null);
    } catch (error) {
      if (codeOf(error) === 'EAGAIN' || codeOf(error) === 'EINTR') return 0;
    }
    if (length === 0) this.close();
    else this.sink(length === buffer.length ? buffer : buffer.subarray(0, length));
    this.#lastData = performance.now();
    if (length >= BURST_BYTES) this.#lastBurst = this.#lastData;
    return length;
  }

  readonly #poll = (): void => {
    const deadline = performance.now() + BURST_MS;
    while (this.#read() >= BURST_BYTES && performance.now() < deadline) spin(REFILL_MS);
    if (this.#isOpen) this.#schedule();
  };

  #schedule(): void {
    const now = performance.now();
    if (now - this.#lastBurst < BURST_MS) {
      nap(REFILL_MS);
      setImmediate(this.#poll);
    } else {
      this.#timer = setTimeout(this.#poll, Math.min(1 + (now - this.#lastData) / 4, LONGEST_PAUSE_MS)).unref();
    }
  }
}

/** Making a named pipe takes a process, so they are made in batches and used again. */
export class PipePool {
  readonly #host: HostEnvironment;
  readonly #free: string[] = [];
  readonly #open = new Set<Pipe>();
  #made = 0;
  #making?: Promise<void>;

  constructor(host: HostEnvironment) {
    this.#host = host;
  }

  /** Whether `count` pipes can be taken now. If not, `refill`. */
  has(count: number): boolean {
    if (!this.#free.slice(-count).every(existsSync)) this.#free.length = 0;
    return this.#free.length >= count;
  }

  refill(): Promise<void> {
    this.#making ??= this.#make().finally(() => {
      this.#making = undefined;
    });
    return this.#making;
  }

  take(sink: Sink): Pipe {
    const path = this.#free.pop() as string;
    const pipe = new Pipe(path, sink);
    void pipe.closed.then(() => {
      this.#open.delete(pipe);
      this.#free.push(path);
    });
    this.#open.add(pipe);
    return pipe;
  }

  async close(): Promise<void> {
    await this.#making?.catch(() => {});
    for (const pipe of this.#open) pipe.close();
  }

  async #make(): Promise<void> {
    const folder = this.#host.scratch.folder('pipes');
    const paths = Array.from({ length: BATCH }, () => join(folder, String(this.#made++)));
    const mkfifo = findUtility('mkfifo', this.#host) ?? missing('mkfifo');
    await promisify(execFile)(mkfifo, ['-m', '600', ...paths], { cwd: '/', env: {} });
    this.#free.push(...paths);
  }
}
