import { messageOf } from '@helve/core';
import type { Agent } from '../../agent/types.ts';
import { MessageQueue, type UserMessage } from '../message-queue.ts';
import { printJson, warn } from '../print.ts';
import type { InputLine } from './stream-input.ts';

/** Gives out the requests of a run: the prompt, and then the input's messages that did not steer a turn. */
export class Inbox {
  readonly queue: MessageQueue;
  /** Whether a line of the input could not be used. */
  hadProblem = false;
  #turn = new AbortController();
  #isOpen = true;
  #wake = (): void => {};

  constructor(agent: Agent, prompt: UserMessage, input: AsyncIterable<InputLine> | undefined) {
    this.queue = new MessageQueue(agent);
    if (prompt.text.trim()) this.queue.add(prompt, { maySteer: false });
    void this.#read(input ?? []);
  }

  /** Each request comes with the signal that interrupts its turn. They end with the input, or when `stop` aborts. */
  async *requests(stop: AbortSignal): AsyncGenerator<UserMessage & { signal: AbortSignal }> {
    stop.addEventListener('abort', () => this.#wake());
    while (!stop.aborted) {
      const message = this.queue.next();
      this.#turn = new AbortController();
      if (message) yield { ...message, signal: AbortSignal.any([stop, this.#turn.signal]) };
      else if (!this.#isOpen) return;
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }

  async #read(input: AsyncIterable<InputLine> | InputLine[]): Promise<void> {
    try {
      for await (const line of input) this.#accept(line);
    } catch (error) {
      this.#report(`The rest of the input cannot be read: ${messageOf(error)}`);
    }
    this.#isOpen = false;
    this.#wake();
  }

  #accept(line: InputLine): void {
    if (line.type === 'invalid') this.#report(line.problem);
    else if (line.type === 'control') {
      const isInterrupt = line.subtype === 'interrupt';
      if (isInterrupt) this.#turn.abort();
      const outcome = isInterrupt
        ? { subtype: 'success' }
        : { subtype: 'error', error: 'Only interrupt is supported.' };
      printJson({ type: 'control_response', response: { ...outcome, request_id: line.id } });
    } else {
      if (line.priority === 'now') this.#turn.abort();
      this.queue.add(line, { maySteer: line.priority !== 'later' });
      this.#wake();
    }
  }

  #report(problem: string): void {
    this.hadProblem = true;
    warn(problem);
  }
}
