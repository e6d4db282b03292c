import { replyText } from './conversation/blocks.ts';
import type { AgentEvent } from './events.ts';
import { isCutOff } from './reply.ts';

/** Collects an agent's final answer from its events. */
export class FinalAnswer {
  text = '';
  #wasCutOff = false;

  add(event: AgentEvent): void {
    if (event.type === 'call') this.text = '';
    if (event.type !== 'reply') return;
    // An answer that was cut off continues in the next reply.
    if (!this.#wasCutOff) this.text = '';
    this.#wasCutOff = isCutOff(event.message);
    this.text += replyText(event.message.content);
  }
}
