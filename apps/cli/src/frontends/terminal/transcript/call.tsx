import type { Progress, ToolResult } from '@helve/core';
import { draw, Output, safeText, style } from '@helve/ui';
import { clip } from '@helve/ui/internal';
import stringWidth from 'string-width';
import { duration, spinner } from '../format.ts';
import type { Presenter } from './presenter.tsx';

export interface OpenCall {
  presenter: Presenter;
  /** Absent until it is approved and runs. */
  startedAt?: number;
  progress?: Progress;
  /** What the user said in refusing it. */
  refusal?: string;
  /** It has ended, and waits for the calls before it. */
  finished?: FinishedCall;
}

export interface FinishedCall {
  presenter: Presenter;
  result: ToolResult;
  isDenied: boolean;
  elapsedMs: number;
}

const LIVE_LINES = 5;
/** A call quicker than this does not show its time. */
const NOTABLE_MS = 1000;
const LEAST_SUBJECT_COLUMNS = 16;
const MARGIN = '    ';

export function openCallRows({ presenter, startedAt, progress, finished }: OpenCall, columns: number): string[] {
  if (finished) return [finishedHeadline(finished, columns)];
  if (startedAt === undefined) return [headline(style.muted('○'), presenter, [], columns)];
  const elapsedMs = performance.now() - startedAt;
  const notes = [safeText(progress?.message ?? ''), timeNote(elapsedMs)];
  const output = progress?.output?.trimEnd().split('\n').slice(-LIVE_LINES).join('\n');
  const rows = output ? draw(<Output text={output} limit={LIVE_LINES} />, columns - MARGIN.length) : [];
  return [headline(spinner(), presenter, notes, columns), ...rows.map((row) => MARGIN + row)];
}

export function finishedCallRows(call: FinishedCall, expanded: boolean, columns: number): string[] {
  const rows = call.presenter.resultRows(call.result, expanded, columns - MARGIN.length);
  return [finishedHeadline(call, columns), ...rows.map((row) => MARGIN + row)];
}

/** Each outcome has its own sign, so that it reads without colour. */
function finishedHeadline({ presenter, result, isDenied, elapsedMs }: FinishedCall, columns: number): string {
  const sign = isDenied ? style.warning('⊘') : result.isError ? style.bad('✗') : style.good('●');
  return headline(sign, presenter, [isDenied ? 'refused' : presenter.summary(result), timeNote(elapsedMs)], columns);
}

const timeNote = (ms: number): string => (ms >= NOTABLE_MS ? duration(ms) : '');

/** The subject gives way first, so that the outcome is always seen. */
function headline(sign: string, { name, subject }: Presenter, notes: string[], columns: number): string {
  const start = `${sign} ${style.strong(name)}`;
  const end = notes.map((note) => note && ` · ${note}`).join('');
  const room = Math.max(LEAST_SUBJECT_COLUMNS, columns - stringWidth(start + end) - 1);
  const isPath = /^[^\s]*\/[^\s]*$/.test(subject);
  return clip(`${start}${subject && ` ${clip(subject, room, isPath ? 'start' : 'end')}`}${style.muted(end)}`, columns);
}
