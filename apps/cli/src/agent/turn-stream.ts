import type { AgentEvent } from './events.ts';

/**
 * The events of one turn. The turn advances only while its events are read. A reader that stops early interrupts the
 * turn, which still runs to its end, so that the partial reply, the results and the spend are stored.
 */
export class TurnStream implements AsyncIterableIterator<AgentEvent> {
  readonly #controller = new AbortController();
  readonly #events: AsyncGenerator<AgentEvent>;
  /** The events that came after `interrupt`, kept for a reader that is still listening. */
  #remaining: Promise<AgentEvent[]> | undefined;

  constructor(run: (signal: AbortSignal) => AsyncGenerator<AgentEvent>, signal?: AbortSignal) {
    this.#events = run(signal ? AbortSignal.any([signal, this.#controller.signal]) : this.#controller.signal);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async next(): Promise<IteratorResult<AgentEvent>> {
    if (!this.#remaining) return this.#events.next();
    const value = (await this.#remaining).shift();
    return value ? { value } : { done: true, value: undefined };
  }

  async return(): Promise<IteratorResult<AgentEvent>> {
    await this.interrupt();
    return { done: true, value: undefined };
  }

  /** Resolves when the turn has ended, whether or not anyone reads its events. */
  async interrupt(): Promise<void> {
    this.#controller.abort();
    this.#remaining ??= Array.fromAsync(this.#events);
    await this.#remaining;
  }
}
