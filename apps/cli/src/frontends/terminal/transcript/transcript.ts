import { count, draw, style } from '@helve/ui';
import { proseRows } from '@helve/ui/internal';
import type { ReactNode } from 'react';
import type { AgentEvent } from '../../../agent/events.ts';
import type { Agent } from '../../../agent/types.ts';
import { type Definition, definitionRows } from '../definition-list.ts';
import { MarkdownStream } from '../markdown/stream.ts';
import type { Terminal } from '../screen/terminal.ts';
import { type FinishedCall, finishedCallRows, type OpenCall, openCallRows, updateCall } from './call.tsx';
import { CallPresenter } from './call-presenter.tsx';
import { promptExcerpt } from './prompt-excerpt.ts';
import { SubagentLog } from './subagent-log.ts';

/** How many finished calls can still be expanded. Nothing else is kept once it is printed. */
const KEPT_CALLS = 30;
const SHOWN_CALLS = 6;
const MARGIN = '  ';

const NOTICES = {
  info: { tone: 'muted', marker: MARGIN },
  warning: { tone: 'warning', marker: '! ' },
  error: { tone: 'bad', marker: '✗ ' },
} as const;

/** A reply's rows, and a run of one-line calls, have no blank rows between them. */
type Spacing = 'reply' | 'line' | 'block';

/** Turns events into rows. Final rows are printed, and the others are shown in the live region. */
export class Transcript {
  /** The latest calls, oldest first. */
  readonly recent: FinishedCall[] = [];
  readonly #terminal: Pick<Terminal, 'size' | 'print'>;
  readonly #agent: Agent;
  readonly #calls = new Map<string, OpenCall & { input: unknown; subagent?: SubagentLog }>();
  #reply: MarkdownStream | undefined;
  #last: Spacing = 'block';

  constructor(terminal: Pick<Terminal, 'size' | 'print'>, agent: Agent) {
    this.#terminal = terminal;
    this.#agent = agent;
  }

  get #columns(): number {
    return this.#terminal.size.columns;
  }

  get hasRunningSubagent(): boolean {
    return [...this.#calls.values()].some(({ subagent }) => subagent);
  }

  /** What Ctrl+O can show, oldest first: the latest calls, and the subagents that have not been printed yet. */
  get expandable(): OpenCall[] {
    const finished = this.recent.map((call) => ({ presenter: call.presenter, finished: call }));
    return [...finished, ...[...this.#calls.values()].filter(({ subagent }) => subagent)];
  }

  show(element: ReactNode): void {
    this.showRows((columns) => draw(element, columns));
  }

  showRows(render: (columns: number) => string[]): void {
    this.#print(render(this.#columns - MARGIN.length).map(indented));
  }

  showText(text: string): void {
    this.showRows((columns) => proseRows({ text }, columns));
  }

  showDefinitions(entries: readonly Definition[]): void {
    this.showRows((columns) => definitionRows(entries, columns));
  }

  notice(text: string, kind: keyof typeof NOTICES = 'info'): void {
    this.#print(proseRows({ text, ...NOTICES[kind] }, this.#columns));
  }

  prompt(text: string): void {
    const rows = proseRows({ text: promptExcerpt(text), tone: 'strong' }, this.#columns - MARGIN.length);
    this.#print(rows.map((row, at) => (at === 0 ? style.accent('❯ ') : MARGIN) + row));
  }

  /** `expanded` shows results in full, which is used for calls that the user typed. */
  apply(event: AgentEvent, expanded = false): void {
    if (['call', 'reply', 'retry', 'end'].includes(event.type)) this.#endReply();
    const call = 'id' in event ? this.#calls.get(event.id) : undefined;
    if (event.type === 'text') {
      this.#reply ??= new MarkdownStream();
      this.#print(this.#reply.push(event.text, this.#columns - MARGIN.length).map(indented), 'reply');
    } else if (event.type === 'call') {
      this.#calls.set(event.id, {
        presenter: new CallPresenter(this.#agent, event.name, event.input),
        input: event.input,
      });
    } else if (event.type === 'subagent' && call) {
      call.subagent ??= new SubagentLog(this.#agent, String(Object(call.input).prompt));
      call.subagent.apply(event.event);
    } else if (call) {
      updateCall(call, event);
      this.#printFinished(expanded);
    } else if (event.type === 'end') this.#calls.clear();
  }

  /** Shows the user's reason under the call, instead of the message that the model receives. */
  refuse(callId: string, reason = ''): void {
    const call = this.#calls.get(callId);
    if (call) call.refusal = reason;
  }

  liveRows(): string[] {
    const reply = this.#reply?.preview(this.#columns - MARGIN.length).map(indented) ?? [];
    if (reply.length > 0) return this.#spaced(reply, 'reply');
    const calls = [...this.#calls.values()];
    const shown = calls.filter(({ subagent, finished }, index) => index < SHOWN_CALLS || (subagent && !finished));
    const rows = shown.flatMap((call) => openCallRows(call, this.#columns));
    if (calls.length > shown.length) rows.push(style.muted(`○ ${count(calls.length - shown.length, 'more call')}`));
    return this.#spaced(rows, 'line');
  }

  /** Calls are printed in the order they were made, even if a later one ends first. */
  #printFinished(expanded: boolean): void {
    for (const [id, { finished }] of this.#calls) {
      if (!finished) return;
      this.#calls.delete(id);
      this.recent.push(finished);
      if (this.recent.length > KEPT_CALLS) this.recent.shift();
      const rows = finishedCallRows(finished, expanded, this.#columns);
      this.#print(rows, 'line');
      if (rows.length > 1) this.#last = 'block';
    }
  }

  #endReply(): void {
    if (!this.#reply) return;
    this.#print(this.#reply.end(this.#columns - MARGIN.length).map(indented), 'reply');
    this.#reply = undefined;
    if (this.#last === 'reply') this.#last = 'block';
  }

  #spaced(rows: string[], kind: Spacing): string[] {
    return rows.length === 0 || (kind === this.#last && kind !== 'block') ? rows : ['', ...rows];
  }

  #print(rows: string[], kind: Spacing = 'block'): void {
    if (rows.length === 0) return;
    this.#terminal.print(this.#spaced(rows, kind));
    this.#last = kind;
  }
}

const indented = (row: string): string => row && MARGIN + row;
