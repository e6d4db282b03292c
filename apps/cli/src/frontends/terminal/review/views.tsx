import { draw, Prose, style, useColumns } from '@helve/ui';
import { Rows } from '@helve/ui/internal';
import { Box } from 'ink';
import type { ReactNode } from 'react';
import { MARGIN } from '../dialogs/dialog.ts';
import { DialogFrame } from '../dialogs/ink-dialog.tsx';
import { List, type ListCursor } from '../dialogs/list.tsx';
import { Scroller } from '../dialogs/scroller.ts';
import { joinWithDots } from '../format.ts';
import { describeChanges, fileRow, Hunks } from './changes.tsx';
import type { Review, ReviewedFile } from './review.ts';

const KEPT = style.good('✓ kept');
const REVERTED = style.warning('reverted');
const SCOPES = {
  lastTurn: { title: 'Review the last turn', other: 'all turns' },
  conversation: { title: 'Review the conversation', other: 'last turn' },
};

export const isReverted = ({ diff }: ReviewedFile): boolean => diff?.status === 'unchanged';

interface FileListProps {
  review: Review;
  cursor: ListCursor;
  height: number;
  status: string;
}

export function FileList({ review, cursor, height, status }: FileListProps): ReactNode {
  const { title, other } = SCOPES[review.scope === 'conversation' ? 'conversation' : 'lastTurn'];
  const partlyReverted = new Set(review.reverts.map(({ path }) => path));
  const verdictOf = (reviewed: ReviewedFile): string => {
    if (isReverted(reviewed)) return REVERTED;
    if (partlyReverted.has(reviewed.file.path)) return style.warning('partly reverted');
    return reviewed.isKept ? KEPT : '';
  };
  return (
    <DialogFrame
      title={title}
      note={describeChanges(review.files.filter((each) => !isReverted(each)))}
      status={joinWithDots(cursor.position(height), status)}
      hint={`Enter to open · k keep · r revert · Tab ${other} · Esc to close`}
    >
      <List
        items={review.files}
        cursor={cursor}
        height={height}
        row={(reviewed, columns, isSelected) => fileRow(reviewed, columns, isSelected, verdictOf(reviewed))}
      />
    </DialogFrame>
  );
}

/** The rows of one hunk, under any note about its file. */
export function hunkScroller({ file, diff }: ReviewedFile, hunk: number): Scroller {
  const element = (
    <>
      <Prose text={diff?.note ?? ''} tone="muted" />
      <Hunks path={file.path} hunks={diff?.hunks.slice(hunk, hunk + 1) ?? []} />
    </>
  );
  return new Scroller((columns) => draw(element, columns));
}

interface HunkViewProps {
  reviewed: ReviewedFile;
  /** `file 2 of 5`. */
  place: string;
  hunk: number;
  /** The visible part of the hunk. */
  rows: string[];
  status: string;
}

export function HunkView({ reviewed, place, hunk, rows, status }: HunkViewProps): ReactNode {
  const columns = useColumns() - MARGIN.length;
  const hunks = reviewed.diff?.hunks ?? [];
  const isKept = reviewed.isKept || reviewed.kept.has(hunks[hunk]?.oldStart ?? -1);
  return (
    <DialogFrame
      title="Review"
      note={joinWithDots(isKept && KEPT, place, hunks.length > 0 && `hunk ${hunk + 1} of ${hunks.length}`)}
      status={status}
      hint="k keep · r revert · K/R whole file · ←/→ other hunks · Esc for the list"
    >
      <Box paddingLeft={MARGIN.length}>
        <Rows rows={[fileRow(reviewed, columns, true), ...rows]} />
      </Box>
    </DialogFrame>
  );
}

export function RefusalView({ message }: { message: string }): ReactNode {
  return (
    <DialogFrame title="Review" hint="f to do it anyway, after saving that work · Any other key to go back">
      <Prose text={message} tone="warning" marker={MARGIN} />
    </DialogFrame>
  );
}
