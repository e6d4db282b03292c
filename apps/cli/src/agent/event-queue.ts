import type { AgentEvent } from './events.ts';

/** Collects the events of work that runs side by side, for one reader. */
export class EventQueue {
  readonly #events: AgentEvent[] = [];
  #wake = (): void => {};

  push(event: AgentEvent): void {
    this.#events.push(event);
    this.#wake();
  }

  /** Removes and returns the events so far. */
  take(): AgentEvent[] {
    return this.#events.splice(0);
  }

  /** Resolves when there is an event to take. */
  async ready(): Promise<void> {
    if (this.#events.length) return;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
  }
}
