import type { Content } from './store/pack.ts';

/** Why a path's state is not on record, as the user is told. */
export const GAPS = {
  ignored: 'ignored, so not recorded',
  large: 'too large to keep',
  unreadable: 'could not be read',
  special: 'a pipe, socket or device',
  moved: 'moved here from an ignored place',
  damaged: 'its saved copy is damaged',
} as const;

export type Gap = keyof typeof GAPS;

/** `inode` is given only for a file that has other names. */
export type FileState = { kind: 'file'; mode: number; inode?: number } & Content;

/** What is at a path. "Unrecorded" is never taken for "absent": such a path is neither removed nor written. */
export type State =
  | FileState
  | { kind: 'folder'; mode: number }
  | { kind: 'link'; target: string }
  | { kind: 'absent' }
  | { kind: 'unrecorded'; why: Gap };

export const ABSENT: State = { kind: 'absent' };

export const unrecorded = (why: Gap): State => ({ kind: 'unrecorded', why });

/** Given if both are states of one file that has other names. */
export const sharedInode = (a: State, b: State): number | undefined =>
  a.kind === 'file' && b.kind === 'file' && a.inode === b.inode ? a.inode : undefined;

export function isSame(a: State, b: State): boolean {
  if (a.kind === 'file' && b.kind === 'file') return a.hash === b.hash && a.mode === b.mode;
  if (a.kind === 'folder' && b.kind === 'folder') return a.mode === b.mode;
  if (a.kind === 'link' && b.kind === 'link') return a.target === b.target;
  return a.kind === b.kind;
}
