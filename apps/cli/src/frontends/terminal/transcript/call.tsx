import type { Progress, ToolResult } from '@helve/core';
import { count, draw, Output, safeText, style } from '@helve/ui';
import { truncateRow } from '@helve/ui/internal';
import stringWidth from 'string-width';
import type { AgentEvent } from '../../../agent/events.ts';
import { duration, singleRow, spinner } from '../format.ts';
import type { CallPresenter } from './call-presenter.tsx';

/** The work of the subagent that a call started. */
interface SubagentView {
  readonly status: { latest: string; tokens: number };
  rows(columns: number): string[];
}

export interface OpenCall {
  presenter: CallPresenter;
  /** Absent until it is approved and runs. */
  startedAt?: number;
  progress?: Progress;
  /** The reason that the user gave for refusing the call. */
  refusal?: string;
  /** Set when the call has ended. It is printed after the calls that were made before it. */
  finished?: FinishedCall;
  subagent?: SubagentView;
}

export interface FinishedCall {
  presenter: CallPresenter;
  result: ToolResult;
  isDenied: boolean;
  elapsedMs: number;
  subagent?: SubagentView;
}

const LIVE_LINES = 5;
/** A call quicker than this does not show its time. */
const MIN_SHOWN_DURATION_MS = 1000;
const MIN_SUBJECT_COLUMNS = 16;
/** The share of a subagent's line that says what it is doing. */
const ACTIVITY_SHARE = 0.28;
const INDENT = '    ';

/** Records that the call has started, made progress or ended. */
export function updateCall(call: OpenCall, event: AgentEvent): void {
  if (event.type === 'running') call.startedAt = performance.now();
  else if (event.type === 'progress') call.progress = event.progress;
  else if (event.type === 'result') {
    const { presenter, startedAt, refusal, subagent } = call;
    const elapsedMs = startedAt === undefined ? 0 : performance.now() - startedAt;
    const result = event.denied ? { ...event.result, content: refusal ?? event.result.content } : event.result;
    call.finished = { presenter, result, isDenied: event.denied, elapsedMs, subagent };
  }
}

export function openCallRows(
  { presenter, startedAt, progress, finished, subagent }: OpenCall,
  columns: number,
): string[] {
  if (finished) return [finishedHeadline(finished, columns)];
  if (startedAt === undefined) return [headline(style.muted('○'), presenter, [], columns)];
  const elapsedMs = performance.now() - startedAt;
  if (subagent) {
    const { latest, tokens } = subagent.status;
    const activity = singleRow(latest, Math.floor(columns * ACTIVITY_SHARE));
    return [
      headline(spinner(), presenter, [activity, tokens ? count(tokens, 'token') : '', timeNote(elapsedMs)], columns),
    ];
  }
  const notes = [safeText(progress?.message ?? ''), timeNote(elapsedMs)];
  const output = progress?.output?.trimEnd().split('\n').slice(-LIVE_LINES).join('\n');
  const rows = output ? draw(<Output text={output} limit={LIVE_LINES} />, columns - INDENT.length) : [];
  return [headline(spinner(), presenter, notes, columns), ...rows.map((row) => INDENT + row)];
}

export function finishedCallRows(call: FinishedCall, expanded: boolean, columns: number): string[] {
  const rows = call.presenter.resultRows(call.result, expanded, columns - INDENT.length);
  const steps = expanded && call.subagent ? [...subagentRows(call.subagent, columns), ''] : [];
  return [finishedHeadline(call, columns), ...steps, ...rows.map((row) => INDENT + row)];
}

/** A running subagent's line, and its work so far. */
export function runningSubagentRows(call: OpenCall, columns: number): string[] {
  return [...openCallRows(call, columns), ...(call.subagent ? subagentRows(call.subagent, columns) : [])];
}

const subagentRows = (subagent: SubagentView, columns: number): string[] =>
  subagent.rows(columns - INDENT.length).map((row) => INDENT + row);

/** Each outcome has its own symbol, so that it can be recognised without colour. */
function finishedHeadline({ presenter, result, isDenied, elapsedMs }: FinishedCall, columns: number): string {
  const sign = isDenied ? style.warning('⊘') : result.isError ? style.bad('✗') : style.good('●');
  return headline(sign, presenter, [isDenied ? 'refused' : presenter.summary(result), timeNote(elapsedMs)], columns);
}

const timeNote = (ms: number): string => (ms >= MIN_SHOWN_DURATION_MS ? duration(ms) : '');

/** The subject is truncated first, so that the outcome stays visible. */
function headline(sign: string, { name, subject }: CallPresenter, notes: string[], columns: number): string {
  const start = `${sign} ${style.strong(name)}`;
  const end = notes.map((note) => note && ` · ${note}`).join('');
  const room = Math.max(MIN_SUBJECT_COLUMNS, columns - stringWidth(start + end) - 1);
  const isPath = /^[^\s]*\/[^\s]*$/.test(subject);
  return truncateRow(
    `${start}${subject && ` ${truncateRow(subject, room, isPath ? 'start' : 'end')}`}${style.muted(end)}`,
    columns,
  );
}
