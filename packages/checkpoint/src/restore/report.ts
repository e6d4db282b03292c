import { limitList, quoteIfUnprintable } from '@helve/core';
import type { EntryHeader } from '../store/entry.ts';
import type { RestorePlan, RestoreStep } from './plan.ts';

const MAX_LABEL_LENGTH = 60;
const MAX_LISTED = 20;
const OPPOSITE = { undo: 'redo', redo: 'undo' } as const;
const DOING = { undo: 'Undoing', redo: 'Redoing' } as const;
const DONE = { undo: 'Undid', redo: 'Redid' } as const;

/** The entry that an undo or a redo writes. */
export type ReversalHeader = Omit<EntryHeader, 'time'> & { kind: 'undo' | 'redo' };

export function describeTurn({ label, isRewind }: Pick<EntryHeader, 'label' | 'isRewind'>): string {
  const line = label.trim().replace(/\s+/g, ' ');
  if (!line) return 'the last turn';
  const short = line.length > MAX_LABEL_LENGTH ? `${line.slice(0, MAX_LABEL_LENGTH).toWellFormed()}…` : line;
  return `${isRewind ? 'everything from ' : ''}"${quoteIfUnprintable(short)}"`;
}

export function conflictReport(header: ReversalHeader, { conflicts }: RestorePlan): string {
  const direction = header.kind;
  return [
    `Nothing was changed, because to ${direction} ${describeTurn(header)} would overwrite other work:`,
    ...listWithReasons(conflicts),
    `Add --force to ${direction} it anyway. That work is saved first, and ${OPPOSITE[direction]} brings it back.`,
  ].join('\n');
}

export function successReport(
  header: ReversalHeader,
  { steps, skipped, conflicts, hasRest }: RestorePlan,
  gitLines: string[],
  isDryRun: boolean,
): string {
  const direction = header.kind;
  const title = isDryRun
    ? `Nothing was changed. ${DOING[direction]} ${describeTurn(header)} would have:`
    : `${DONE[direction]} ${describeTurn(header)}:`;
  const lines = [title, ...indent(steps.map(describe), isDryRun), ...indent(gitLines, isDryRun)];
  if (lines.length === 1)
    lines[0] = `Nothing ${skipped.size ? 'could be' : 'needed to be'} restored for ${describeTurn(header)}.`;
  if (skipped.size > 0) lines.push('Not restored:', ...listWithReasons(skipped));
  if (steps.some(({ path }) => conflicts.has(path))) {
    const overwritten = isDryRun ? 'would be overwritten' : 'was overwritten';
    lines.push(`Other work ${overwritten}. It is saved, and ${OPPOSITE[direction]} brings it back.`);
  }
  if (hasRest && direction === 'undo') {
    lines.push(
      "To restore the files that may be in use or someone else's, stop what is using them, and undo with --rest.",
    );
  }
  return lines.join('\n');
}

function describe({ path, before, after }: RestoreStep): string {
  const isFolder = (after.kind === 'absent' ? before : after).kind === 'folder';
  return `${after.kind === 'absent' ? 'removed ' : 'restored'} ${quoteIfUnprintable(path)}${isFolder ? '/' : ''}`;
}

export const listWithReasons = (reasons: Map<string, string>): string[] =>
  indent([...reasons].map(([path, why]) => `${quoteIfUnprintable(path)} (${why})`));

const indent = (lines: string[], listsAll = false): string[] =>
  (listsAll ? lines : limitList(lines, MAX_LISTED)).map((line) => `  ${line}`);
