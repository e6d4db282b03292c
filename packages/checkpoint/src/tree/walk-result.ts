import { MB } from '../limits.ts';
import type { FileFacts } from '../observe.ts';
import { ABSENT, isUnrecorded, type PathState, unrecorded } from '../state.ts';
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
  file?: FileFacts & { birthtimeMs: number };
}

/** Each kind of file has its own budget, so that data never takes the room of source code. */
export type Budget = 'small' | 'large' | 'ignored';

/** The totals and the lengths of the lists at one moment of a walk. */
export interface WalkMark {
  entries: number;
  bytes: Record<Budget, number>;
  updates: number;
  unsaved: number;
  ignoredFiles: number;
  repositories: number;
}

export const SMALL_FILE_BYTES = MB;
export const UNREADABLE = unrecorded('unreadable');
/** This is also the state of a regular file until its content has been read. */
export const LARGE = { kind: 'unrecorded', why: 'large' } as const;

export function budgetOf({ isIgnored, size }: TreeNode): Budget {
  if (isIgnored) return 'ignored';
  return size <= SMALL_FILE_BYTES ? 'small' : 'large';
}

/** Collects the updates and totals of one walk, and applies each update to the tree of nodes. */
export class WalkResult {
  /** A folder comes before its contents. */
  readonly updates: NodeUpdate[] = [];
  /** The paths that have no saved copy, including the files that have yet to be read. */
  readonly unsaved: { path: string; node: TreeNode }[] = [];
  /** The ignored files that are saved or to be read. */
  readonly ignoredFiles: { path: string; node: TreeNode }[] = [];
  /** The folders that have a `.git` entry. */
  readonly repositories: string[] = [];
  /** The totals include every path that is not disposable. The sizes are those of files that are saved or to be read. */
  entries = 0;
  bytes: Record<Budget, number> = { small: 0, large: 0, ignored: 0 };
  readonly #limits: CheckpointLimits;

  constructor(limits: CheckpointLimits) {
    this.#limits = limits;
  }

  get hasTooManyEntries(): boolean {
    return this.entries > this.#limits.treeEntries;
  }

  /** Returns the bytes that the path takes in the store. */
  count(path: string, node: TreeNode, isToBeRead = false): number {
    const { state, size } = node;
    this.entries++;
    if (state.kind === 'unrecorded' && state.why !== 'special') this.unsaved.push({ path, node });
    if ((state.kind !== 'file' && !isToBeRead) || size > this.#limits.fileBytes) return 0;
    this.bytes[budgetOf(node)] += size;
    if (node.isIgnored) this.ignoredFiles.push({ path, node });
    return size;
  }

  put(parent: FolderListing, update: NodeUpdate): void {
    const { path, old, node } = update;
    parent.children.set(path, node);
    this.updates.push(update);
    if (old && !node.folder && update.isComparable)
      this.forgetChildren(old, node.state === UNREADABLE ? UNREADABLE : ABSENT);
  }

  remove(parent: FolderListing, path: string): void {
    const old = parent.children.get(path);
    parent.children.delete(path);
    if (old) this.#forget(path, old, ABSENT);
  }

  forgetChildren(node: TreeNode, newState: PathState): void {
    for (const [path, child] of node.folder?.children ?? []) this.#forget(path, child, newState);
  }

  mark(): WalkMark {
    const { entries, bytes, updates, unsaved, ignoredFiles, repositories } = this;
    return {
      entries,
      bytes: { ...bytes },
      updates: updates.length,
      unsaved: unsaved.length,
      ignoredFiles: ignoredFiles.length,
      repositories: repositories.length,
    };
  }

  /** Drops all that was found below a folder since the walk entered it, and marks it as too large. */
  replaceWithLarge(path: string, node: TreeNode, entered: WalkMark): void {
    this.entries = entered.entries;
    this.bytes = entered.bytes;
    this.updates.length = entered.updates;
    this.unsaved.length = entered.unsaved;
    this.ignoredFiles.length = entered.ignoredFiles;
    this.repositories.length = entered.repositories;
    this.#markLarge(path, node);
  }

  /** Gives up the largest ignored files, saved or not, until the rest fit. So a small file always finds room. */
  limitIgnoredFiles(maxBytes: number): void {
    if (this.bytes.ignored <= maxBytes) return;
    const unread = new Map(this.updates.map((update) => [update.node, update]));
    for (const { path, node } of this.ignoredFiles.sort((a, b) => b.node.size - a.node.size)) {
      if (this.bytes.ignored <= maxBytes) break;
      this.bytes.ignored -= node.size;
      const update = unread.get(node);
      if (update) update.file = undefined;
      else this.#markLarge(path, node);
    }
  }

  /** Call it once the files have been read. */
  unsavedPaths(): string[] {
    return this.unsaved.flatMap(({ path, node: { state } }) =>
      state.kind === 'folder' || isUnrecorded(state, 'large') || isUnrecorded(state, 'unreadable') ? path : [],
    );
  }

  #markLarge(path: string, node: TreeNode): void {
    node.state = LARGE;
    node.folder = undefined;
    this.updates.push({ path, old: node, node, isComparable: false });
    this.unsaved.push({ path, node });
  }

  #forget(path: string, old: TreeNode, newState: PathState): void {
    this.updates.push({ path, old, node: nodeWithoutStamp(newState), isComparable: true });
    this.forgetChildren(old, newState);
  }
}
