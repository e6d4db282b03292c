import { count, safeText, style } from '@helve/ui';
import type { AgentEvent } from '../../../agent/events.ts';
import { duration, joinWithDots, singleRow, spinner } from '../format.ts';

/** Enough of the model's thinking to fill a row. */
const MAX_THINKING_LENGTH = 400;

const LABELS: Partial<Record<AgentEvent['type'], string>> = {
  request: 'Working',
  thinking: 'Thinking',
  text: 'Writing',
  reply: 'Working',
  compacting: 'Compacting the conversation',
};

const describeArrivingCall = ({ name, length }: { name: string; length: number }): string =>
  `Preparing ${safeText(name)} (${count(length, 'character')})`;

/** The running turn or command: what it is doing now, and the signal that interrupts it. */
export class Activity {
  /** Set once `signal` has been given to the agent. A command such as `/undo` always runs to its end. */
  isInterruptible = false;
  readonly #controller = new AbortController();
  readonly #startedAt = performance.now();
  #label = 'Working';
  #thought = '';
  #retry: { attempt: number; at: number } | undefined;

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  interrupt(): void {
    this.#controller.abort();
  }

  apply(event: AgentEvent): void {
    this.#label = event.type === 'tool_input' ? describeArrivingCall(event) : (LABELS[event.type] ?? this.#label);
    this.#thought = event.type === 'thinking' ? (this.#thought + event.text).slice(-MAX_THINKING_LENGTH) : '';
    this.#retry =
      event.type === 'retry' ? { attempt: event.attempt, at: performance.now() + event.delayMs } : undefined;
  }

  rows(columns: number, hasQuestion: boolean): string[] {
    const elapsed = duration(performance.now() - this.#startedAt);
    const line = joinWithDots(
      `${spinner()} ${this.#describe(hasQuestion)}`,
      style.muted(this.isInterruptible ? `${elapsed} · Esc to interrupt` : elapsed),
    );
    const thought = singleRow(this.#thought, columns - 2, 'start');
    return thought ? [line, `  ${style.muted(style.italic(thought))}`] : [line];
  }

  #describe(hasQuestion: boolean): string {
    if (this.signal.aborted) return this.isInterruptible ? 'Stopping' : 'Finishing, as this cannot be interrupted';
    if (hasQuestion) return 'A question will appear when you stop typing';
    if (!this.#retry) return this.#label;
    const waitMs = this.#retry.at - performance.now();
    return style.warning(`Retry ${this.#retry.attempt}${waitMs > 0 ? ` in ${duration(waitMs + 999)}` : ''}`);
  }
}
