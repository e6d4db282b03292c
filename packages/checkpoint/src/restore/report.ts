import { limitList, quoteIfUnprintable } from '@helve/core';
import type { Direction, EntryHeader } from '../store/entry.ts';
import type { RestorePlan, RestoreStep } from './plan.ts';

const MAX_LABEL_LENGTH = 60;
const MAX_LISTED = 20;
const OPPOSITE = { undo: 'redo', redo: 'undo' } as const;
const DONE = { undo: 'Undid', redo: 'Redid' } as const;

export function describeTurn({ label }: EntryHeader): string {
  const line = label.trim().replace(/\s+/g, ' ');
  if (!line) return 'the last turn';
  const short = line.length > MAX_LABEL_LENGTH ? `${line.slice(0, MAX_LABEL_LENGTH).toWellFormed()}…` : line;
  return `"${quoteIfUnprintable(short)}"`;
}

export function conflictReport(direction: Direction, header: EntryHeader, { conflicts }: RestorePlan): string {
  return [
    `Nothing was changed, because to ${direction} ${describeTurn(header)} would overwrite other work:`,
    ...listWithReasons(conflicts),
    `Add --force to ${direction} it anyway. That work is saved first, and ${OPPOSITE[direction]} brings it back.`,
  ].join('\n');
}

export function successReport(
  direction: Direction,
  header: EntryHeader,
  { steps, skipped, conflicts, hasRest }: RestorePlan,
  gitLines: string[],
): string {
  const lines = [`${DONE[direction]} ${describeTurn(header)}:`, ...indent(steps.map(describe)), ...indent(gitLines)];
  if (lines.length === 1)
    lines[0] = `Nothing ${skipped.size ? 'could be' : 'needed to be'} restored for ${describeTurn(header)}.`;
  if (skipped.size > 0) lines.push('Not restored:', ...listWithReasons(skipped));
  if (steps.some(({ path }) => conflicts.has(path))) {
    lines.push(`Other work was overwritten. It is saved, and ${OPPOSITE[direction]} brings it back.`);
  }
  if (hasRest && direction === 'undo') {
    lines.push('To restore the files that may be in use or yours, stop what is using them, and undo with --rest.');
  }
  return lines.join('\n');
}

function describe({ path, before, after }: RestoreStep): string {
  const isFolder = (after.kind === 'absent' ? before : after).kind === 'folder';
  return `${after.kind === 'absent' ? 'removed ' : 'restored'} ${quoteIfUnprintable(path)}${isFolder ? '/' : ''}`;
}

const listWithReasons = (reasons: Map<string, string>): string[] =>
  indent([...reasons].map(([path, why]) => `${quoteIfUnprintable(path)} (${why})`));

const indent = (lines: string[]): string[] => limitList(lines, MAX_LISTED).map((line) => `  ${line}`);
