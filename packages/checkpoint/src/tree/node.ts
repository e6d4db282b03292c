import { isUnrecorded, type PathState } from '../state.ts';
import type { IgnoreRules } from './ignore-rules.ts';
import { NO_STAMP, type Stamp } from './stamp.ts';

/** A path as it was last seen. */
export interface TreeNode extends Stamp {
  state: PathState;
  /** It was seen so soon after a change that another change could have the same stamp, so it must be read again. */
  isRacy: boolean;
  /** Whether git ignores it. This is not stored. */
  isIgnored: boolean;
  /** Set for a folder that could be listed. */
  folder: FolderListing | undefined;
  /** Its position in the stat worker's list, starting at 1, or 0 if it is not listed. */
  slot: number;
}

export interface FolderListing {
  /** By absolute path. */
  children: Map<string, TreeNode>;
  rules?: IgnoreRules;
  /** Whether the current rules have been applied to all the children. */
  areRulesApplied?: boolean;
}

export function newNode(state: PathState, { ctimeMs, mtimeMs, size, ino }: Stamp, isRacy: boolean): TreeNode {
  return { state, ctimeMs, mtimeMs, size, ino, isRacy, isIgnored: false, folder: undefined, slot: 0 };
}

export const nodeWithoutStamp = (state: PathState): TreeNode => newNode(state, NO_STAMP, false);

/** Whether the walk neither saves nor enters the path, although commands may change it. */
export const isSkipped = ({ state }: TreeNode): boolean =>
  isUnrecorded(state, 'disposable') || isUnrecorded(state, 'excluded') || isUnrecorded(state, 'ignored');
