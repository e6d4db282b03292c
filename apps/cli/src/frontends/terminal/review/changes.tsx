import type { ChangedFile, FileDiff, Restoration } from '@helve/checkpoint';
import { quoteIfUnprintable } from '@helve/core';
import { count, Diff, safeText, style, useColumns } from '@helve/ui';
import { Rows, truncateRow } from '@helve/ui/internal';
import type { ReactNode } from 'react';
import stringWidth from 'string-width';
import { MARGIN } from '../dialogs/dialog.ts';
import { emphasize } from '../dialogs/list.tsx';
import { joinWithDots, shownPath } from '../format.ts';

/** How long a summary waits for line counts. After a change to thousands of files, it has only some of them. */
const COUNTING_MS = 1000;
const STATUS_WORDS = { added: 'new', removed: 'deleted', modified: '', unchanged: '' };

/** `diff` is missing if the file has not been compared yet. */
export interface FileChange {
  file: ChangedFile;
  diff?: FileDiff;
}

/** Compares as many files as there is time for, and leaves out those that are as they were. */
export async function compareFiles(files: readonly ChangedFile[]): Promise<FileChange[]> {
  const deadline = performance.now() + COUNTING_MS;
  const changes: FileChange[] = [];
  for (const file of files) changes.push({ file, diff: performance.now() < deadline ? await file.diff() : undefined });
  return changes.filter(({ diff }) => diff?.status !== 'unchanged');
}

const colouredCounts = (added: number, removed: number): string =>
  [
    added && style.good(`+${added.toLocaleString('en-US')}`),
    removed && style.bad(`-${removed.toLocaleString('en-US')}`),
  ]
    .filter(Boolean)
    .join(' ');

/** `2 files changed · +10 -3`. The lines are left out unless all the files have been compared. */
export function describeChanges(changes: readonly FileChange[]): string {
  const total = (side: 'added' | 'removed'): number => changes.reduce((sum, { diff }) => sum + (diff?.[side] ?? 0), 0);
  const lines = changes.every(({ diff }) => diff) && colouredCounts(total('added'), total('removed'));
  return joinWithDots(`${count(changes.length, 'file')} changed`, lines);
}

/** A dry run's report for a dialog, which has its own heading, and a choice in place of `--force`. */
export function describePlan({ message, conflicts, paths }: Restoration): string {
  if (conflicts) return ['This would overwrite other work:', ...conflicts].join('\n');
  return paths.length > 0 ? message.replace(/^.*/, 'What would happen to the files:') : message;
}

/** A path and what happened to it, in one row. A long path loses its start, so that the file's name stays. */
export function fileRow({ file, diff }: FileChange, columns: number, isSelected = false, verdict = ''): string {
  const parts = [
    diff && colouredCounts(diff.added, diff.removed),
    diff && style.muted(STATUS_WORDS[diff.status]),
    diff?.note &&
      diff.hunks.length === 0 &&
      style.muted(truncateRow(`(${safeText(diff.note)})`, Math.floor(columns / 3))),
    file.isUncertain && style.warning('author uncertain'),
    verdict,
  ];
  const details = parts.filter(Boolean).join(' ');
  const path = truncateRow(shownPath(file.path), columns - stringWidth(details) - 2, 'start');
  return `${emphasize(path, isSelected)}  ${details}`;
}

/** The totals, and a row for each of the first `limit` files. */
export function ChangeSummary({ changes, limit }: { changes: readonly FileChange[]; limit: number }): ReactNode {
  const columns = useColumns() - MARGIN.length;
  const rows = changes.slice(0, limit).map((change) => fileRow(change, columns));
  if (changes.length > limit) rows.push(style.muted(`… ${count(changes.length - limit, 'more file')}`));
  return <Rows rows={[describeChanges(changes), ...rows.map((row) => MARGIN + row)]} />;
}

interface HunksProps extends Pick<FileDiff, 'hunks'> {
  path: string;
  limit?: number;
}

export function Hunks({ path, hunks, limit }: HunksProps): ReactNode {
  const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  return <Diff diff={[`+++ ${quoteIfUnprintable(`b/${path}`)}`, ...lines].join('\n')} names={false} limit={limit} />;
}
