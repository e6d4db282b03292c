import { MB } from '../limits.ts';
import { ABSENT, type PathState, unrecorded } from '../state.ts';
import type { CheckpointLimits } from '../types.ts';
import { type FolderListing, nodeWithoutStamp, type TreeNode } from './node.ts';

/** A path whose node was replaced. */
export interface NodeUpdate {
  path: string;
  /** Undefined if nothing was there. */
  old: TreeNode | undefined;
  node: TreeNode;
  /**
   * False inside a folder that was not listed before, where a path seen for the first time may have existed already.
   */
  isComparable: boolean;
  /** Set for a regular file whose content still has to be read. */
  file?: { mode: number; nlink: number };
}

export const SMALL_FILE_BYTES = MB;
export const UNREADABLE = unrecorded('unreadable');

/** Collects the updates and totals of one walk, and applies each update to the tree of nodes. */
export class WalkResult {
  /** A folder comes before its contents. */
  readonly updates: NodeUpdate[] = [];
  /** The folders that have a `.git` entry. */
  readonly repositories: string[] = [];
  /** The totals include every path that is not ignored, changed or not. The sizes omit files that are too large. */
  entries = 0;
  smallBytes = 0;
  largeBytes = 0;
  readonly #limits: CheckpointLimits;

  constructor(limits: CheckpointLimits) {
    this.#limits = limits;
  }

  get hasTooManyEntries(): boolean {
    return this.entries > this.#limits.treeEntries;
  }

  count(bytes: number): void {
    this.entries++;
    if (bytes > this.#limits.fileBytes) return;
    if (bytes <= SMALL_FILE_BYTES) this.smallBytes += bytes;
    else this.largeBytes += bytes;
  }

  put(parent: FolderListing, update: NodeUpdate): void {
    const { path, old, node } = update;
    parent.children.set(path, node);
    this.updates.push(update);
    if (old && !node.folder) this.forgetChildren(old, node.state === UNREADABLE ? UNREADABLE : ABSENT);
  }

  remove(parent: FolderListing, path: string): void {
    const old = parent.children.get(path);
    parent.children.delete(path);
    if (old) this.#forget(path, old, ABSENT);
  }

  forgetChildren(node: TreeNode, newState: PathState): void {
    for (const [path, child] of node.folder?.children ?? []) this.#forget(path, child, newState);
  }

  #forget(path: string, old: TreeNode, newState: PathState): void {
    this.updates.push({ path, old, node: nodeWithoutStamp(newState), isComparable: true });
    this.forgetChildren(old, newState);
  }
}
