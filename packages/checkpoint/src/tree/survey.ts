import { MB } from '../limits.ts';
import { ABSENT, type State, unrecorded } from '../state.ts';
import type { CheckpointLimits } from '../types.ts';
import { type Folder, type Node, unstamped } from './node.ts';

/** A path whose node was replaced. */
export interface Update {
  path: string;
  /** Undefined if nothing was there. */
  old: Node | undefined;
  node: Node;
  /** False in a folder that was not looked into before, where what is newly seen is not therefore new. */
  isNews: boolean;
  /** For a regular file, whose bytes are yet to be read. */
  file?: { mode: number; nlink: number };
}

export const SMALL_FILE_BYTES = MB;
export const UNREADABLE = unrecorded('unreadable');

/** What one walk found. It changes the tree of nodes as it takes note. */
export class Survey {
  /** A folder comes before what it holds. */
  readonly updates: Update[] = [];
  /** These count all that is not ignored, changed or not, but for the bytes of files too large to keep. */
  entries = 0;
  smallBytes = 0;
  largeBytes = 0;
  readonly #limits: CheckpointLimits;

  constructor(limits: CheckpointLimits) {
    this.#limits = limits;
  }

  get hasTooMany(): boolean {
    return this.entries > this.#limits.treeEntries;
  }

  count(bytes: number): void {
    this.entries++;
    if (bytes > this.#limits.fileBytes) return;
    if (bytes <= SMALL_FILE_BYTES) this.smallBytes += bytes;
    else this.largeBytes += bytes;
  }

  put(parent: Folder, update: Update): void {
    const { path, old, node } = update;
    parent.children.set(path, node);
    this.updates.push(update);
    if (old && !node.folder) this.forgetChildren(old, node.state === UNREADABLE ? UNREADABLE : ABSENT);
  }

  remove(parent: Folder, path: string): void {
    const old = parent.children.get(path);
    parent.children.delete(path);
    if (old) this.#forget(path, old, ABSENT);
  }

  forgetChildren(node: Node, fate: State): void {
    for (const [path, child] of node.folder?.children ?? []) this.#forget(path, child, fate);
  }

  #forget(path: string, old: Node, fate: State): void {
    this.updates.push({ path, old, node: unstamped(fate), isNews: true });
    this.forgetChildren(old, fate);
  }
}
