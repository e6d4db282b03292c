import type { AgentEvent, TurnEnding } from '../../agent/events.ts';
import { FinalAnswer } from '../../agent/final-answer.ts';

export const ENDINGS: Record<TurnEnding, { subtype: string; explanation?: string }> = {
  done: { subtype: 'success' },
  max_turns: { subtype: 'error_max_turns', explanation: 'Stopped at --max-turns. Resume with --continue.' },
  max_budget: { subtype: 'error_max_budget_usd', explanation: 'Stopped at --max-budget-usd. Resume with --continue.' },
  max_output_attempts: {
    subtype: 'error_max_structured_output_retries',
    explanation: 'The model gave no answer that matches --json-schema. Simplify the schema, or try another --model.',
  },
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
  /** The answer that matches `--json-schema`. */
  output: object | undefined;
  readonly startedAt: number;
  readonly #answer = new FinalAnswer();
  readonly #openCalls = new Map<string, DeniedCall>();

  constructor(startedAt: number) {
    this.startedAt = startedAt;
  }

  add(event: AgentEvent): void {
    this.#answer.add(event);
    this.#trackDenials(event, '');
    if (event.type === 'reply') this.replies++;
    else if (event.type === 'end') {
      const answer = event.output ? JSON.stringify(event.output) : this.#answer.text;
      this.ending = event.ending;
      this.output = event.output;
      this.text = event.error ?? ENDINGS[event.ending].explanation ?? answer;
    }
  }

  /** A call's id is unique only within one agent, so `parent` is part of the key. */
  #trackDenials(event: AgentEvent, parent: string): void {
    if (event.type === 'subagent') this.#trackDenials(event.event, `${event.id}/`);
    else if (event.type === 'call') {
      this.#openCalls.set(parent + event.id, { tool_name: event.name, tool_use_id: event.id, tool_input: event.input });
    } else if (event.type === 'result') {
      const call = this.#openCalls.get(parent + event.id);
      if (call && event.denied) this.denials.push(call);
      this.#openCalls.delete(parent + event.id);
    }
  }
}
