import { limitList, quoteIfUnprintable } from '@helve/core';
import type { Direction, Header } from '../store/entry.ts';
import type { Plan, Step } from './plan.ts';

const MAX_LABEL_LENGTH = 60;
const MAX_LISTED = 20;
const OPPOSITE = { undo: 'redo', redo: 'undo' } as const;
const DONE = { undo: 'Undid', redo: 'Redid' } as const;
const NOT_COVERED =
  'Not covered: ignored files that commands changed, commits and the rest of .git, background jobs, ' +
  'and anything outside the workspace.';

export function nameOf({ label }: Header): string {
  const line = label.trim().replace(/\s+/g, ' ');
  if (!line) return 'the last turn';
  const short = line.length > MAX_LABEL_LENGTH ? `${line.slice(0, MAX_LABEL_LENGTH).toWellFormed()}…` : line;
  return `"${quoteIfUnprintable(short)}"`;
}

export function conflictReport(direction: Direction, header: Header, { conflicts }: Plan): string {
  return [
    `Nothing was changed, because to ${direction} ${nameOf(header)} would overwrite other work:`,
    ...withReasons(conflicts),
    `Add --force to ${direction} it anyway. That work is saved first, and ${OPPOSITE[direction]} brings it back.`,
  ].join('\n');
}

export function successReport(direction: Direction, header: Header, { steps, left, conflicts }: Plan): string {
  const lines = [`${DONE[direction]} ${nameOf(header)}:`, ...indent(steps.map(describe))];
  if (steps.length === 0) lines[0] = `Nothing of ${nameOf(header)} ${left.size ? 'could be' : 'was left to'} put back.`;
  if (left.size > 0) lines.push('Left as it is:', ...withReasons(left));
  if (steps.some(({ path }) => conflicts.has(path))) {
    lines.push(`Other work was overwritten. It is saved, and ${OPPOSITE[direction]} brings it back.`);
  }
  return [...lines, ...(direction === 'undo' ? [NOT_COVERED] : [])].join('\n');
}

function describe({ path, before, after }: Step): string {
  const isFolder = (after.kind === 'absent' ? before : after).kind === 'folder';
  return `${after.kind === 'absent' ? 'removed ' : 'restored'} ${quoteIfUnprintable(path)}${isFolder ? '/' : ''}`;
}

const withReasons = (reasons: Map<string, string>): string[] =>
  indent([...reasons].map(([path, why]) => `${quoteIfUnprintable(path)} (${why})`));

const indent = (lines: string[]): string[] => limitList(lines, MAX_LISTED).map((line) => `  ${line}`);
