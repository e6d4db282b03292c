import type { Stats } from 'node:fs';
import { attempt } from '@helve/system';
import { statsOf } from '../observe.ts';
import { listNames, parentOf } from '../paths.ts';
import { ABSENT, isSameState, type PathState } from '../state.ts';
import type { Pack } from '../store/pack.ts';
import { hasStamp, isRacy, NO_STAMP, type Stamp } from '../tree/stamp.ts';
import { roleOf } from './change.ts';
import { isCorruptCopy } from './contents.ts';
import { blockingParent, pathIn } from './folders.ts';
import type { FileChange } from './interpret.ts';

/** A path as it was last seen. One that has `NO_STAMP` is read again. */
export interface GitNode {
  state: PathState;
  stamp: Stamp;
}

/** Where a scan stores what it finds. */
export interface Storage {
  pack: Pack;
  read(path: string, stats: Stats, old: PathState | undefined): PathState;
  /** Called before the node is replaced. */
  logChange(tree: GitTree, path: string, node: GitNode): void;
}

const ROOT = '.';
/** Locks, temporary files, and the folders that hold other git folders. */
const NOT_SAVED =
  /\.lock$|^(modules|worktrees|FETCH_HEAD|gc\.pid|lfs\/tmp|fsmonitor--.*)$|^objects\/(.*\/)?(tmp_|\.tmp-)/;
/** The folders that can hold thousands of files. Git changes those by renaming, which changes the folder's stamp too. */
const CROWDED = /^(objects\/[0-9a-f]{2}$|refs\/|logs\/refs\/|(lfs|annex)\/|rr-cache\/)/;
/** In a git folder with more paths than this, a crowded folder's files are examined only if the folder has changed. */
const MAX_ALWAYS_EXAMINED = 400;

/** One git folder as it was last seen. Paths are relative to it, and its own is ".". */
export class GitTree {
  readonly gitDir: string;
  /** The same folder, relative to the workspace. */
  readonly name: string;
  readonly nodes = new Map<string, GitNode>();
  /** The files that could be neither copied nor linked. */
  readonly unsaved = new Set<string>();
  readonly #children = new Map<string, Set<string>>();
  readonly #subfolders = new Map<string, Set<string>>();

  constructor(gitDir: string, name: string) {
    this.gitDir = gitDir;
    this.name = name;
  }

  readonly stateOf = (path: string): PathState => this.nodes.get(path)?.state ?? ABSENT;

  set(path: string, node: GitNode): void {
    const { state } = node;
    if (state.kind === 'absent') this.nodes.delete(path);
    else this.nodes.set(path, node);
    if (state.kind === 'unrecorded' && state.why === 'large') this.unsaved.add(path);
    else this.unsaved.delete(path);
    if (path === ROOT) return;
    const parent = parentOf(path);
    const list = (lists: Map<string, Set<string>>, isListed: boolean): void => {
      if (isListed) lists.set(parent, (lists.get(parent) ?? new Set<string>()).add(path));
      else lists.get(parent)?.delete(path);
    };
    list(this.#children, state.kind !== 'absent');
    list(this.#subfolders, state.kind === 'folder');
  }

  /** Updates the nodes, and returns what changed. With `keepsObjects`, an object that has become corrupt keeps its earlier copy. */
  scan(storage: Storage, { isThorough = false, keepsObjects = false }): Map<string, FileChange> {
    const changes = new Map<string, FileChange>();
    const startedAt = Date.now();
    const examinesAll = isThorough || this.nodes.size <= MAX_ALWAYS_EXAMINED;
    const listed = new Set<string>();

    const update = (path: string, state: PathState, stamp: Stamp): void => {
      const before = this.stateOf(path);
      const isChanged = !isSameState(before, state);
      const isRewritten = isChanged && before.kind === 'file' && roleOf(path) === 'object';
      if (keepsObjects && isRewritten && isCorruptCopy(path, state)) return;
      if (state.kind !== 'folder') for (const child of this.#children.get(path) ?? []) update(child, ABSENT, NO_STAMP);
      if (isChanged) changes.set(path, { before, after: state });
      storage.logChange(this, path, { state, stamp });
      this.set(path, { state, stamp });
    };

    const visit = (path: string): void => {
      const absolute = pathIn(this.gitDir, path);
      const old = this.nodes.get(path);
      const stats = path === ROOT && blockingParent(absolute) ? 'absent' : statsOf(absolute);
      if (stats === 'absent' && old) update(path, ABSENT, NO_STAMP);
      if (typeof stats === 'string') return;
      const isKnown = old !== undefined && hasStamp(old.stamp, stats);
      if (stats.isDirectory()) visitChildren(path, absolute, isKnown);
      // A folder is logged after its children, so that a crash cannot leave it known without them.
      if (!isKnown) update(path, storage.read(absolute, stats, old?.state), stampOf(stats, startedAt));
    };

    const visitChildren = (path: string, absolute: string, isKnown: boolean): void => {
      const known = this.#children.get(path) ?? [];
      if (isKnown) {
        // Git appends to a reflog in place, when it changes the ref.
        const examinesFiles = examinesAll || !CROWDED.test(path) || listed.has(path.replace(/^logs\//, ''));
        for (const child of examinesFiles ? known : (this.#subfolders.get(path) ?? [])) visit(child);
        return;
      }
      listed.add(path);
      const present = (attempt(() => listNames(absolute)) ?? []).map((name) =>
        path === ROOT ? name : `${path}/${name}`,
      );
      const all = new Set([...known, ...present.filter((child) => !NOT_SAVED.test(child))]);
      storage.pack.batch(() => all.forEach(visit));
    };

    // Refs come first, because they show which reflogs to examine.
    if (!examinesAll && this.nodes.has('refs')) visit('refs');
    visit(ROOT);
    return changes;
  }
}

function stampOf(stats: Stats, seenAt: number): Stamp {
  const { ctimeMs, mtimeMs, size, ino } = stats;
  return isRacy(stats, seenAt) ? NO_STAMP : { ctimeMs, mtimeMs, size, ino };
}
