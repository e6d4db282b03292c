import { tokenCounts, totalTokens } from '@helve/model';
import { count, style } from '@helve/ui';
import { proseRows } from '@helve/ui/internal';
import type { AgentEvent } from '../../../agent/events.ts';
import type { Agent } from '../../../agent/types.ts';
import { type FinishedCall, finishedCallRows, type OpenCall, openCallRows, updateCall } from './call.tsx';
import { CallPresenter } from './call-presenter.tsx';
import { promptExcerpt } from './prompt-excerpt.ts';

/** The stored transcript has the earlier ones. */
const KEPT_STEPS = 100;

/** Something that the subagent said or did. It is drawn once for each width. */
interface Step {
  content: string | FinishedCall;
  drawn?: { columns: number; rows: string[] };
}

/** What one subagent has done so far: a summary for its live line, and the rows that Ctrl+O shows. */
export class SubagentLog {
  /** What it began last, and the tokens that it has used. */
  readonly status = { latest: '', tokens: 0 };
  readonly #agent: Pick<Agent, 'tools' | 'workspace'>;
  readonly #steps: Step[];
  readonly #open = new Map<string, OpenCall>();
  #dropped = 0;

  constructor(agent: Pick<Agent, 'tools' | 'workspace'>, prompt: string) {
    this.#agent = agent;
    this.#steps = [{ content: `Task: ${promptExcerpt(prompt)}` }];
  }

  apply(event: AgentEvent): void {
    const call = 'id' in event ? this.#open.get(event.id) : undefined;
    if (call) updateCall(call, event);
    if (event.type === 'reply') {
      const { content, usage } = event.message;
      this.status.tokens += totalTokens(tokenCounts(usage));
      // The final answer is shown as the result of the call.
      if (content.some(({ type }) => type === 'tool_use'))
        for (const block of content) if (block.type === 'text') this.#add(block.text);
    } else if (event.type === 'call') {
      const presenter = new CallPresenter(this.#agent, event.name, event.input);
      this.#open.set(event.id, { presenter });
    } else if ((event.type === 'running' || event.type === 'progress') && call) {
      this.status.latest = call.progress?.message ?? `${call.presenter.name} ${call.presenter.subject}`;
    } else if (event.type === 'result' && call?.finished) {
      this.#open.delete(event.id);
      this.#add(call.finished);
    } else if (event.type === 'retry') this.status.latest = `Retry ${event.attempt}: ${event.reason}`;
    else if (event.type === 'notice') this.#add(event.text);
  }

  rows(columns: number): string[] {
    const [task = [], ...steps] = this.#steps.map((step) => rowsOf(step, columns));
    const dropped = this.#dropped ? [style.muted(`… ${count(this.#dropped, 'earlier step')}`)] : [];
    const open = [...this.#open.values()].flatMap((call) => openCallRows(call, columns));
    return [...task, ...dropped, ...steps.flat(), ...open];
  }

  #add(content: Step['content']): void {
    if (this.#steps.push({ content }) > KEPT_STEPS) this.#dropped += this.#steps.splice(1, 1).length;
  }
}

function rowsOf(step: Step, columns: number): string[] {
  const { content } = step;
  if (step.drawn?.columns !== columns) {
    const rows =
      typeof content === 'string'
        ? proseRows({ text: content, tone: 'muted' }, columns)
        : finishedCallRows(content, false, columns);
    step.drawn = { columns, rows };
  }
  return step.drawn.rows;
}
