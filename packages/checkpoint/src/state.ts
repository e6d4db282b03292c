import type { StoredContent } from './store/pack.ts';

/** The reasons why a path's state was not recorded, with the text shown to the user. */
export const UNRECORDED_REASONS = {
  disposable: 'disposable, so not saved',
  excluded: 'never recorded',
  /** Only format 1 has this reason. */
  ignored: 'ignored, so not recorded',
  large: 'too large to keep',
  unreadable: 'could not be read',
  special: 'a pipe, socket or device',
  moved: 'moved here from a place that is not saved, so it may be the only copy',
  damaged: 'its saved copy is damaged',
} as const;

export type UnrecordedReason = keyof typeof UNRECORDED_REASONS;

/** `inode` is set only for a file with more than one hard link, and `gid` only if the group is not the user's own. */
export type FileState = { kind: 'file'; mode: number; inode?: number; gid?: number } & StoredContent;

/**
 * The state of a path. "Unrecorded" is different from "absent": undo never removes a path that was unrecorded before the
 * turn. `mtimeMs` shows whether a file that a command made too large has changed since.
 */
export type PathState =
  | FileState
  | { kind: 'folder'; mode: number }
  | { kind: 'link'; target: string }
  | { kind: 'absent' }
  | { kind: 'unrecorded'; why: UnrecordedReason; mtimeMs?: number };

export const ABSENT: PathState = { kind: 'absent' };

export const unrecorded = (why: UnrecordedReason): PathState => ({ kind: 'unrecorded', why });

export const isUnrecorded = (state: PathState | undefined, why: UnrecordedReason): boolean =>
  state?.kind === 'unrecorded' && state.why === why;

/** The inode, if both states belong to the same hard-linked file. */
export const sharedInode = (a: PathState, b: PathState): number | undefined =>
  a.kind === 'file' && b.kind === 'file' && a.inode === b.inode ? a.inode : undefined;

export function isSameState(a: PathState, b: PathState): boolean {
  if (a.kind === 'file' && b.kind === 'file') return a.hash === b.hash && a.mode === b.mode;
  if (a.kind === 'folder' && b.kind === 'folder') return a.mode === b.mode;
  if (a.kind === 'link' && b.kind === 'link') return a.target === b.target;
  return a.kind === b.kind;
}
