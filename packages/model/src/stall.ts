import { LONGEST_TIMER_MS } from '@helve/system';

const DEFAULT_TIMEOUT_MS = 120_000;
/** A local server may take minutes to read a long prompt, so the first byte gets this many timeouts. */
const FIRST_BYTE_TIMEOUTS = 5;
/** Ollama sends nothing while it writes a call, and a long Write on a slow machine takes many minutes. */
const BUFFERED_TIMEOUTS = 15;

interface StallOptions {
  timeoutMs?: number;
  /** Whether the server holds a call back until it is whole. It is asked only once the server has been silent. */
  buffersCalls(): Promise<boolean>;
}

/** Aborts its signal when a server has been silent for too long. */
export class StallTimer {
  /** Set while the reader is not asking for more, since silence then says nothing about the server. */
  isPaused = false;
  readonly #controller = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #allowed = FIRST_BYTE_TIMEOUTS;
  #elapsed = 0;

  constructor({ timeoutMs = DEFAULT_TIMEOUT_MS, buffersCalls }: StallOptions) {
    this.#timer = setInterval(
      async () => {
        if (this.isPaused || ++this.#elapsed < this.#allowed) return;
        const allowed = (await buffersCalls()) ? BUFFERED_TIMEOUTS : this.#allowed;
        if (this.#elapsed >= allowed) this.#controller.abort();
      },
      Math.min(timeoutMs, LONGEST_TIMER_MS),
    ).unref();
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Starts the wait again, because the server has sent something. */
  reset(): void {
    this.#allowed = 1;
    this.#elapsed = 0;
    this.#timer.refresh();
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
