// Commands write their output to named pipes. The sockets that Node and Bun give a child process have two faults:
// `echo > /dev/stderr` fails on them, and there is no way to tell when all the output of an exited command has been read.
// Bun cannot watch a named pipe, and a blocking read would hold a thread of the pool, so the pipes are polled.
import { execFile } from 'node:child_process';
import { closeSync, constants, existsSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { HostEnvironment } from '@helve/sandbox';
import { codeOf, findUtility, throwProgramNotFound } from '@helve/system';

/** Receives output. The chunk's memory is reused after the call returns. */
export type OutputSink = (chunk: Buffer) => void;

const BATCH_SIZE = 8;
/** Most commands have exited by then, so their output is read only once. */
const FIRST_POLL_MS = 10;
const MAX_POLL_INTERVAL_MS = 50;
/**
 * A writer that sent this much at once would be blocked on a full pipe while a timer waits. So for `BURST_MS` after
 * such a read, the pipe is read once per turn of the event loop.
 */
const BURST_BYTES = 4096;
const BURST_MS = 2;
/** Reading an empty pipe throws, which costs time and memory, so a fast writer gets this long to refill it. */
const MIN_READ_GAP_MS = 0.02;
const READ_BYTES = 1 << 16;
/** No pipe holds more, so `drain` gets everything that was written before it, and still ends if the writer never does. */
const MAX_DRAIN_BYTES = 1 << 20;

export class Pipe {
  readonly writeEnd: number;
  readonly closed: Promise<void>;
  sink: OutputSink;
  readonly #readEnd: number;
  readonly #buffer: Buffer;
  #onClose = (): void => {};
  #isOpen = true;
  #timer?: NodeJS.Timeout;
  #lastReadAt = 0;
  #lastDataAt = performance.now();
  #lastBurstAt = Number.NEGATIVE_INFINITY;

  constructor(path: string, sink: OutputSink, buffer: Buffer) {
    this.sink = sink;
    this.#buffer = buffer;
    this.#readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    this.writeEnd = openSync(path, constants.O_WRONLY);
    this.closed = new Promise((resolve) => {
      this.#onClose = resolve;
    });
  }

  /** False once every writer has closed the pipe. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Starts polling. Call it after the child process has inherited `writeEnd`. */
  listen(): void {
    closeSync(this.writeEnd);
    this.#timer = setTimeout(this.#poll, FIRST_POLL_MS).unref();
  }

  /** Passes everything that is waiting in the pipe to the sink. */
  drain(): void {
    for (let total = 0, length = 1; length > 0 && total < MAX_DRAIN_BYTES; total += length) length = this.#read();
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    clearTimeout(this.#timer);
    closeSync(this.#readEnd);
    this.#onClose();
  }

  /** Passes one chunk to the sink, and returns its length. */
  #read(): number {
    if (!this.#isOpen) return 0;
    const buffer = this.#buffer;
    let length = 0;
    this.#lastReadAt = performance.now();
    try {
      length = readSync(this.#readEnd, buffer, 0, buffer.length, null);
    } catch (error) {
      if (codeOf(error) === 'EAGAIN' || codeOf(error) === 'EINTR') return 0;
    }
    if (length === 0) this.close();
    else this.sink(length === buffer.length ? buffer : buffer.subarray(0, length));
    this.#lastDataAt = performance.now();
    if (length >= BURST_BYTES) this.#lastBurstAt = this.#lastDataAt;
    return length;
  }

  readonly #poll = (): void => {
    if (performance.now() - this.#lastReadAt >= MIN_READ_GAP_MS) this.#read();
    if (!this.#isOpen) return;
    const now = performance.now();
    if (now - this.#lastBurstAt < BURST_MS) {
      setImmediate(this.#poll);
    } else {
      // The longer the writer has been quiet, the less often the pipe is read.
      const interval = Math.min(1 + (now - this.#lastDataAt) / 4, MAX_POLL_INTERVAL_MS);
      this.#timer = setTimeout(this.#poll, interval).unref();
    }
  };
}

/** Creating a named pipe means running `mkfifo`, so pipes are created in batches and reused. */
export class PipePool {
  readonly #host: HostEnvironment;
  readonly #free: string[] = [];
  readonly #open = new Set<Pipe>();
  /** Reads are synchronous, so all the pipes can share one buffer. */
  readonly #buffer = Buffer.allocUnsafe(READ_BYTES);
  #made = 0;
  #making?: Promise<void>;

  constructor(host: HostEnvironment) {
    this.#host = host;
  }

  /** Whether `count` pipes can be taken now. If not, call `refill`. */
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

  take(sink: OutputSink): Pipe {
    const path = this.#free.pop() as string;
    const pipe = new Pipe(path, sink, this.#buffer);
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
    const paths = Array.from({ length: BATCH_SIZE }, () => join(folder, String(this.#made++)));
    const mkfifo = findUtility('mkfifo', this.#host) ?? throwProgramNotFound('mkfifo');
    await promisify(execFile)(mkfifo, ['-m', '600', ...paths], { cwd: '/', env: {} });
    this.#free.push(...paths);
  }
}
