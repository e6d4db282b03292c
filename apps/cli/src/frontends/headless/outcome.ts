import type { AgentEvent, TurnEnding } from '../../agent/events.ts';
import { isCutOff } from '../../agent/reply.ts';

export const ENDINGS: Record<TurnEnding, { subtype: string; explanation?: string }> = {
  done: { subtype: 'success' },
  max_turns: { subtype: 'error_max_turns', explanation: 'Stopped at --max-turns. Resume with --continue.' },
  max_budget: { subtype: 'error_max_budget_usd', explanation: 'Stopped at --max-budget-usd. Resume with --continue.' },
  interrupted: { subtype: 'error_during_execution', explanation: 'Interrupted. Resume with --continue.' },
  failed: { subtype: 'error_during_execution' },
};

interface DeniedCall {
  tool_name: string;
  tool_use_id: string;
  tool_input: unknown;
}

/** Collects the result of a turn from its events. */
export class Outcome {
  ending: TurnEnding = 'failed';
  /** The final answer, or why there is none. */
  text = '';
  replies = 0;
  readonly denials: DeniedCall[] = [];
  #wasCutOff = false;
  readonly #openCalls = new Map<string, DeniedCall>();

  add(event: AgentEvent): void {
    if (event.type === 'reply') {
      this.replies++;
      // An answer that was cut off continues in the next reply.
      if (!this.#wasCutOff) this.text = '';
      this.#wasCutOff = isCutOff(event.message);
      this.text += event.message.content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
    } else if (event.type === 'call') {
      this.text = '';
      this.#openCalls.set(event.id, { tool_name: event.name, tool_use_id: event.id, tool_input: event.input });
    } else if (event.type === 'result') {
      const call = this.#openCalls.get(event.id);
      if (call && event.denied) this.denials.push(call);
      this.#openCalls.delete(event.id);
    } else if (event.type === 'end') {
      this.ending = event.ending;
      this.text = event.error ?? ENDINGS[event.ending].explanation ?? this.text;
    }
  }
}
