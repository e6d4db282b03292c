import type { Stats } from 'node:fs';
import { isMissing, readNonFileState, statsOf } from '../observe.ts';
import { createPacer } from '../pacer.ts';
import { listNames, nameOf, withTrailingSlash } from '../paths.ts';
import { isUnrecorded, type PathState, unrecorded } from '../state.ts';
import type { Store } from '../store/store.ts';
import { isDisposableFolder } from './disposable.ts';
import { createIgnoreTest, hasTrackedFiles, type IgnoreRules, rulesIn } from './ignore-rules.ts';
import { type FolderListing, isSkipped, newNode, nodeWithoutStamp, type TreeNode } from './node.ts';
import { hasStamp, isRacy } from './stamp.ts';
import type { StatWorker } from './stat-worker.ts';
import { LARGE, UNREADABLE, type WalkMark, WalkResult } from './walk-result.ts';

/** Whether a walk runs before or after a command. */
export type WalkPhase = 'before' | 'after';

export interface WalkRoot {
  path: string;
  node: TreeNode;
  /** The rules of the repository around it. */
  outer: IgnoreRules;
}

interface Visit extends WalkRoot {
  root: string;
  parent: Visit | undefined;
  /** Whether the folder must be listed again. */
  isStale: boolean;
  isComparable: boolean;
  /** Nothing in it was saved before this walk. */
  isNew: boolean;
  /** It is, or is inside, a folder that was saved before it became disposable. Only its new paths are disposable. */
  isDisposable: boolean;
  /** It is, or is inside, a folder that was too large to save, so a path that is seen first may not be new. */
  wasLarge: boolean;
  /** What has been found below it so far that counts towards the limits for one folder. */
  entries: number;
  bytes: number;
  /** The state of the walk when it entered the folder. */
  start?: { mark: WalkMark; queued: number };
}

const DISPOSABLE = unrecorded('disposable');
const EXCLUDED = unrecorded('excluded');

/**
 * Updates a tree of nodes with one `lstat` for each path, and decides which paths are saved, disposable or too large.
 * It reads only ignore files.
 *
 * A command can change ignore files and markers, so they never make a known path disposable. Only the user's own
 * patterns do. A path stops being disposable only before a command, or it would be mistaken for one that was created.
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

  async run(roots: readonly WalkRoot[]): Promise<WalkResult> {
    const pace = createPacer();
    this.#statWorker.start();
    for (const root of roots.toReversed()) {
      const flags = { isStale: true, isComparable: true, isNew: false, isDisposable: false, wasLarge: false };
      this.#visits.push({ ...root, ...flags, root: root.path, parent: undefined, entries: 0, bytes: 0 });
    }
    for (let visit = this.#visits.pop(); visit && !this.#shouldStop(); visit = this.#visits.pop()) {
      // Known folders are still visited beyond the limit, so that a command's changes to them are recorded.
      if (visit.node.folder || !this.#result.hasTooManyEntries) this.#visitFolder(visit);
      await pace();
    }
    this.#statWorker.stop();
    if (this.#phase === 'before') this.#result.limitIgnoredFiles(this.#store.limits.treeBytes / 4);
    return this.#result;
  }

  #shouldStop(): boolean {
    return this.#phase === 'before' && this.#result.hasTooManyEntries;
  }

  #visitFolder(visit: Visit): void {
    const { path, node, outer } = visit;
    const prefix = withTrailingSlash(path);
    const listed = visit.isStale || !node.folder ? pathsIn(prefix) : undefined;
    if (listed === 'unreadable') {
      this.#result.forgetChildren(node, UNREADABLE);
      node.folder = undefined;
      this.#result.unsaved.push({ path, node });
      return;
    }
    visit.start = { mark: this.#result.mark(), queued: this.#visits.length };
    node.folder ??= { children: new Map() };
    const { folder } = node;
    if (listed) for (const child of folder.children.keys()) if (!listed.has(child)) this.#result.remove(folder, child);

    const present = listed ?? folder.children;
    const has = (name: string): boolean => present.has(prefix + name);
    const rules = rulesIn(path, has, outer, folder.rules);
    if (rules !== folder.rules) folder.areRulesApplied = false;
    folder.rules = rules;
    if (has('.git')) this.#result.repositories.push(path);
    if (visit.parent && !visit.wasLarge)
      visit.isDisposable ||= this.#isDisposable(path, node.isIgnored, visit.parent, has);

    const counted = node.isIgnored ? present.size : present.size - folder.children.size;
    if (!visit.isDisposable && this.#abandonsLargeFolder(visit, counted, 0)) return;
    this.#abandonsLargeFolder(visit, 0, this.#visitChildren(visit, folder, present.keys(), rules));
  }

  /** Returns the size of the ignored and the new files. */
  #visitChildren(visit: Visit, folder: FolderListing, paths: Iterable<string>, rules: IgnoreRules): number {
    const result = this.#result;
    const isBefore = this.#phase === 'before';
    const appliesRules = isBefore && !folder.areRulesApplied;
    if (appliesRules) folder.areRulesApplied = true;
    let ignores: ReturnType<typeof createIgnoreTest> | undefined;
    let bytes = 0;

    for (const path of paths) {
      const old = folder.children.get(path);
      if (old && !appliesRules && this.#statWorker.isUnchanged(old)) {
        const size = result.count(path, old);
        if (old.isIgnored) bytes += size;
        continue;
      }
      const wasSkipped = old !== undefined && isSkipped(old);
      if (wasSkipped && !isBefore) continue;
      const stats = statsOf(path);
      if (stats === 'absent') {
        result.remove(folder, path);
        continue;
      }
      if (stats === 'unreadable') {
        const node = old?.state === UNREADABLE ? old : nodeWithoutStamp(UNREADABLE);
        if (node !== old) result.put(folder, { path, old, node, isComparable: visit.isComparable });
        result.count(path, node);
        continue;
      }
      if (wasSkipped && !appliesRules && hasStamp(old, stats)) continue;

      let isIgnored = old?.isIgnored ?? false;
      if (!old || wasSkipped || appliesRules) {
        ignores ??= createIgnoreTest(rules);
        isIgnored = visit.node.isIgnored || ignores(path, stats.isDirectory());
        const state = this.#reasonToSkip(path, stats, !old || wasSkipped, isIgnored, visit);
        if (state) {
          const node = newNode(state, stats, false);
          if (wasSkipped) folder.children.set(path, node);
          else result.put(folder, { path, old, node, isComparable: false });
          continue;
        }
      }
      const node = this.#visitChild(visit, folder, path, old, stats, rules);
      node.isIgnored = isIgnored;
      const size = result.count(path, node, node !== old && stats.isFile());
      if (isIgnored || !old) bytes += size;
      if (this.#shouldStop()) break;
    }
    return bytes;
  }

  #visitChild(
    parent: Visit,
    listing: FolderListing,
    path: string,
    old: TreeNode | undefined,
    stats: Stats,
    outer: IgnoreRules,
  ): TreeNode {
    const wasLarge = old !== undefined && isUnrecorded(old.state, 'large');
    // A large folder is measured again before the next command, because its contents cannot be compared now.
    const staysLarge = wasLarge && stats.isDirectory() && this.#phase === 'after';
    let node = old;
    if (!node || node.isRacy || isSkipped(node) || !hasStamp(node, stats)) {
      const file = stats.isFile() ? stats : undefined;
      const state = file || staysLarge ? LARGE : readNonFileState(path, stats);
      node = newNode(state, stats, staysLarge || isRacy(stats, this.#startedAt));
      if (node.state.kind === 'folder') node.folder = old?.folder;
      const facts = file && { mode: file.mode, nlink: file.nlink, gid: file.gid, birthtimeMs: file.birthtimeMs };
      this.#result.put(listing, { path, old, node, isComparable: parent.isComparable, file: facts });
    }
    if (node.state.kind !== 'folder') return node;
    const wasUnlisted = old?.state.kind === 'unrecorded' || (old?.state.kind === 'folder' && !old.folder);
    this.#visits.push({
      path,
      node,
      outer,
      root: parent.root,
      parent,
      isStale: node !== old,
      isNew: !node.folder,
      isComparable: parent.isComparable && !wasUnlisted,
      isDisposable: parent.isDisposable && !wasLarge,
      wasLarge: parent.wasLarge || wasLarge,
      entries: 0,
      bytes: 0,
    });
    return node;
  }

  #reasonToSkip(
    path: string,
    stats: Stats,
    isUnknown: boolean,
    isIgnored: boolean,
    parent: Visit,
  ): PathState | undefined {
    const store = this.#store;
    const isFolder = stats.isDirectory();
    if (store.isExcluded(path, isFolder) || store.roots.includes(path)) return EXCLUDED;
    if (store.isDeclaredDisposable(path, parent.root, isFolder)) return DISPOSABLE;
    if (!isUnknown) return undefined;
    const has = (name: string): boolean => statsOf(`${path}/${name}`) !== 'absent';
    return parent.isDisposable || (isFolder && this.#isDisposable(path, isIgnored, parent, has))
      ? DISPOSABLE
      : undefined;
  }

  #isDisposable(path: string, isIgnored: boolean, parent: Visit, has: (name: string) => boolean): boolean {
    return isDisposableFolder({
      name: nameOf(path),
      isIgnored,
      isParentIgnored: parent.node.isIgnored,
      has,
      hasTrackedFiles: () => hasTrackedFiles(parent.node.folder?.rules, path),
    });
  }

  /** Adds to the totals of a folder and those above it. The innermost one that is then too large is not walked further. */
  #abandonsLargeFolder(folder: Visit, entries: number, bytes: number): boolean {
    const { folderEntries, folderBytes } = this.#store.limits;
    for (let visit = folder; visit.parent && entries + bytes > 0; visit = visit.parent) {
      visit.entries += entries;
      visit.bytes += bytes;
      if ((visit.entries > folderEntries || visit.bytes > folderBytes) && this.#mayAbandon(visit)) {
        this.#abandon(visit, entries, bytes);
        return true;
      }
      // A nested repository is not one of the outer repository's untracked folders.
      if (!visit.node.isIgnored && visit.node.folder?.rules?.root === `${visit.path}/`) break;
    }
    return false;
  }

  /** Source code must stay writable, so only a folder that is known not to hold the project's source qualifies. */
  #mayAbandon({ path, node, root, isNew }: Visit): boolean {
    // After a command, the changes to the files that were saved before it must all be found.
    if (this.#phase === 'after') return node.isIgnored && isNew;
    if (node.isIgnored) return true;
    const rules = node.folder?.rules;
    if (rules?.tracked?.isEmpty() !== false) return root !== this.#store.workspace;
    return !hasTrackedFiles(rules, path);
  }

  /** `entries` and `bytes` are the last amounts, which were not added to the folders above. */
  #abandon(visit: Visit, entries: number, bytes: number): void {
    const { path, node, start } = visit;
    if (!start) return;
    this.#visits.length = start.queued;
    this.#result.replaceWithLarge(path, node, start.mark);
    for (let above = visit.parent; above; above = above.parent) {
      above.entries -= visit.entries - entries;
      above.bytes -= visit.bytes - bytes;
    }
  }
}

function pathsIn(prefix: string): Set<string> | 'unreadable' {
  try {
    return new Set(listNames(prefix).map((name) => prefix + name));
  } catch (error) {
    return isMissing(error) ? new Set() : 'unreadable';
  }
}
