// Node and Bun give a child sockets, on which `echo > /dev/stderr` fails, and cannot say when all that an ended
// command wrote has been read. A named pipe has neither fault. Neither runtime can watch one, so it is polled.
import { execFile } from 'node:child_process';
import { closeSync, constants, existsSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '@helve/core/internal';
import { findUtility, missing } from './programs.ts';
import type { Site } from './site.ts';

/** The chunk is only valid during the call. */
export type Sink = (chunk: Buffer) => void;

const BATCH = 8;
const LONGEST_PAUSE_MS = 50;
/** A writer that sent this much between two polls probably has more, and is polled without a pause for a moment. */
const BURST_BYTES = 4096;
const BURST_MS = 2;
/** No pipe holds more, so one drain gets all that was written before it, yet ends under an endless writer. */
const DRAIN_BYTES = 1 << 20;

const buffer = Buffer.allocUnsafe(1 << 16);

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
    this.#schedule();
  }

  /** Hands what is waiting to the sink. */
  drain(): void {
    let total = 0;
    while (this.#isOpen && total < DRAIN_BYTES) {
      const length = this.#read();
      if (length === undefined) break;
      if (length === 0) this.close();
      else this.sink(buffer.subarray(0, length));
      total += length;
    }
    if (total > 0) this.#lastData = performance.now();
    if (total >= BURST_BYTES) this.#lastBurst = this.#lastData;
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    clearTimeout(this.#timer);
    closeSync(this.#readEnd);
    this.#onClose();
  }

  #read(): number | undefined {
    try {
      return readSync(this.#readEnd, buffer, 0, buffer.length, null);
    } catch (error) {
      return codeOf(error) === 'EAGAIN' || codeOf(error) === 'EINTR' ? undefined : 0;
    }
  }

  #schedule(): void {
    const poll = (): void => {
      this.drain();
      if (this.#isOpen) this.#schedule();
    };
    const now = performance.now();
    if (now - this.#lastBurst < BURST_MS) setImmediate(poll);
    else this.#timer = setTimeout(poll, Math.min(1 + (now - this.#lastData) / 4, LONGEST_PAUSE_MS)).unref();
  }
}

/** Making a named pipe takes a process, so they are made in batches and used again. */
export class PipePool {
  readonly #site: Site;
  readonly #free: string[] = [];
  readonly #open = new Set<Pipe>();
  #made = 0;
  #making?: Promise<void>;

  constructor(site: Site) {
    this.#site = site;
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
    const folder = this.#site.scratch.folder('pipes');
    const paths = Array.from({ length: BATCH }, () => join(folder, String(this.#made++)));
    const mkfifo = findUtility('mkfifo', this.#site) ?? missing('mkfifo');
    await promisify(execFile)(mkfifo, ['-m', '600', ...paths], { cwd: '/', env: {} });
    this.#free.push(...paths);
  }
}
