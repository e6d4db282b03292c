import type { Stats } from 'node:fs';
import { isMissing, readNonFileState, statsOf } from '../observe.ts';
import { listNames, withTrailingSlash } from '../paths.ts';
import { unrecorded } from '../state.ts';
import type { Store } from '../store/store.ts';
import { createIgnoreTest, type IgnoreRules, rulesIn } from './ignore-rules.ts';
import { type FolderListing, isIgnored, newNode, nodeWithoutStamp, type TreeNode } from './node.ts';
import { createPacer } from './pacer.ts';
import { hasStamp, isRacy } from './stamp.ts';
import type { StatWorker } from './stat-worker.ts';
import { UNREADABLE, WalkResult } from './walk-result.ts';

/** When a walk runs: before a turn's first command, before a later command, or after a command. */
export type WalkPhase = 'before' | 'between' | 'after';

interface Visit {
  path: string;
  node: TreeNode;
  outer: IgnoreRules;
  /** Whether the folder must be listed again. */
  isStale: boolean;
  isComparable: boolean;
}

const IGNORED = unrecorded('ignored');
/** The state of a regular file until its content has been read. */
const NOT_STORED = unrecorded('large');

/**
 * Updates a tree of nodes with one `lstat` for each path. It reads only ignore files.
 *
 * Changed ignore rules are applied to known paths only before a command, so a file that a command stops ignoring is not
 * mistaken for one that it created. Known paths become ignored only in a turn's first walk, so a file is tracked until
 * the turn ends.
 */
export class Walk {
  readonly #store: Store;
  readonly #statWorker: StatWorker;
  readonly #phase: WalkPhase;
  readonly #result: WalkResult;
  readonly #visits: Visit[] = [];
  readonly #startedAt = Date.now();

  constructor(store: Store, statWorker: StatWorker, phase: WalkPhase) {
    this.#store = store;
    this.#statWorker = statWorker;
    this.#phase = phase;
    this.#result = new WalkResult(store.limits);
  }

  async run(root: TreeNode, outer: IgnoreRules): Promise<WalkResult> {
    const pace = createPacer();
    this.#statWorker.start();
    this.#visits.push({ path: this.#store.workspace, node: root, outer, isStale: true, isComparable: true });
    for (let visit = this.#visits.pop(); visit && !this.#shouldStop(); visit = this.#visits.pop()) {
      // Known folders are still visited beyond the limit, so that a command's changes to them are recorded.
      if (visit.node.folder || !this.#result.hasTooManyEntries) this.#visitFolder(visit);
      await pace();
    }
    this.#statWorker.stop();
    return this.#result;
  }

  #shouldStop(): boolean {
    return this.#phase !== 'after' && this.#result.hasTooManyEntries;
  }

  #visitFolder({ path, node, outer, isStale, isComparable }: Visit): void {
    const prefix = withTrailingSlash(path);
    const listed = isStale || !node.folder ? pathsIn(prefix) : undefined;
    if (listed === 'unreadable') {
      this.#result.forgetChildren(node, UNREADABLE);
      node.folder = undefined;
      return;
    }
    node.folder ??= { children: new Map() };
    const { folder } = node;
    if (listed) for (const child of folder.children.keys()) if (!listed.has(child)) this.#result.remove(folder, child);

    const present = listed ?? folder.children;
    if (present.has(`${prefix}.git`)) this.#result.repositories.push(path);
    const rules = rulesIn(path, (name) => present.has(prefix + name), outer, folder.rules);
    if (rules !== folder.rules) folder.areRulesApplied = false;
    folder.rules = rules;
    this.#visitChildren(folder, present.keys(), rules, isComparable);
  }

  #visitChildren(folder: FolderListing, paths: Iterable<string>, rules: IgnoreRules, isComparable: boolean): void {
    const result = this.#result;
    const mayUnignore = this.#phase !== 'after' && !folder.areRulesApplied;
    const mayIgnore = mayUnignore && this.#phase === 'before';
    if (mayIgnore) folder.areRulesApplied = true;
    let ignores: ReturnType<typeof createIgnoreTest> | undefined;
    const shouldIgnore = (path: string, stats: Stats | 'unreadable'): boolean => {
      ignores ??= createIgnoreTest(rules);
      return this.#store.isExcluded(path) || ignores(path, stats !== 'unreadable' && stats.isDirectory());
    };

    for (const path of paths) {
      const old = folder.children.get(path);
      const keepsIgnoreStatus = old !== undefined && !(isIgnored(old) ? mayUnignore : mayIgnore);
      if (keepsIgnoreStatus && isIgnored(old)) continue;
      if (keepsIgnoreStatus && this.#statWorker.isUnchanged(old)) {
        result.count(old.size);
        continue;
      }
      const stats = statsOf(path);
      if (stats === 'absent') {
        result.remove(folder, path);
      } else if (!keepsIgnoreStatus && shouldIgnore(path, stats)) {
        if (!old || !isIgnored(old))
          result.put(folder, { path, old, node: nodeWithoutStamp(IGNORED), isComparable: false });
      } else if (stats === 'unreadable') {
        if (old?.state !== UNREADABLE)
          result.put(folder, { path, old, node: nodeWithoutStamp(UNREADABLE), isComparable });
      } else {
        this.#visitChild(folder, path, old, stats, rules, isComparable);
        if (this.#shouldStop()) return;
      }
    }
  }

  #visitChild(
    parent: FolderListing,
    path: string,
    old: TreeNode | undefined,
    stats: Stats,
    outer: IgnoreRules,
    isComparable: boolean,
  ): void {
    const isFile = stats.isFile();
    this.#result.count(isFile ? stats.size : 0);
    let node = old;
    if (!node || node.isRacy || !hasStamp(node, stats)) {
      node = newNode(isFile ? NOT_STORED : readNonFileState(path, stats), stats, isRacy(stats, this.#startedAt));
      if (node.state.kind === 'folder') node.folder = old?.folder;
      const file = isFile ? { mode: stats.mode, nlink: stats.nlink } : undefined;
      this.#result.put(parent, { path, old, node, isComparable, file });
    }
    if (node.state.kind !== 'folder') return;
    const wasUnlisted = old?.state.kind === 'unrecorded' || (old?.state.kind === 'folder' && !old.folder);
    this.#visits.push({ path, node, outer, isStale: node !== old, isComparable: isComparable && !wasUnlisted });
  }
}

function pathsIn(prefix: string): Set<string> | 'unreadable' {
  try {
    return new Set(listNames(prefix).map((name) => prefix + name));
  } catch (error) {
    return isMissing(error) ? new Set() : 'unreadable';
  }
}
