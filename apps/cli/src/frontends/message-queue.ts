import type { AgentEvent } from '../agent/events.ts';
import type { Agent, Attachments } from '../agent/types.ts';

export interface UserMessage {
  text: string;
  attachments?: Attachments;
}

interface Entry extends UserMessage {
  /** `waits` is for a command, or a message that must have a turn of its own. */
  state: 'waits' | 'maySteer' | 'steering';
}

/**
 * What the user has sent and the model has not yet received. A message steers the running turn if it can, and stays
 * here until the agent has delivered it, so a turn that ends first loses nothing.
 */
export class MessageQueue {
  readonly #agent: Pick<Agent, 'steer' | 'withdraw'>;
  readonly #entries: Entry[] = [];

  constructor(agent: Pick<Agent, 'steer' | 'withdraw'>) {
    this.#agent = agent;
  }

  get texts(): string[] {
    return this.#entries.map(({ text }) => text);
  }

  add({ text, attachments }: UserMessage, { maySteer }: { maySteer: boolean }): void {
    this.#entries.push({ text, attachments, state: maySteer ? 'maySteer' : 'waits' });
    this.#steer();
  }

  /** Call it with each event of a turn. */
  apply(event: AgentEvent): void {
    if (event.type === 'steering' && this.#entries[0]?.state === 'steering') this.#entries.shift();
    if (event.type !== 'end') this.#steer();
    else for (const entry of this.#entries) if (entry.state === 'steering') entry.state = 'maySteer';
  }

  /** Removes the first message. Call it between turns. */
  next(): UserMessage | undefined {
    return this.#entries.shift();
  }

  /** Takes back the messages from this position on, and returns their texts. */
  withdraw(start = 0): string[] {
    const taken = this.#entries.splice(start);
    for (const { text, state } of taken) if (state === 'steering') this.#agent.withdraw(text);
    return taken.map(({ text }) => text);
  }

  /** The order is kept: nothing overtakes an entry that waits. */
  #steer(): void {
    for (const entry of this.#entries) {
      if (entry.state === 'maySteer' && this.#agent.steer(entry.text, entry.attachments)) entry.state = 'steering';
      if (entry.state !== 'steering') return;
    }
  }
}
