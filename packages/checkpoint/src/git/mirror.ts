import { rmSync, type Stats } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { appendJsonLines, attempt } from '@helve/system';
import { readFileState, readNonFileState, statsOf } from '../observe.ts';
import { listNames, parentOf } from '../paths.ts';
import { ABSENT, type FileState, isSameState, type PathState, unrecorded } from '../state.ts';
import { readRecords, sizeOf } from '../store/disk.ts';
import { Pack } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import { hasStamp, isRacy, NO_STAMP, type Stamp } from '../tree/stamp.ts';
import { type GitChange, roleOf } from './change.ts';
import { isCorruptCopy, isLinked, linkFile } from './contents.ts';
import { blockingParent, findGitFolders } from './folders.ts';
import { type FileChange, interpret } from './interpret.ts';

/** A path as it was last seen. One that has `NO_STAMP` is read again. */
interface GitNode {
  state: PathState;
  stamp: Stamp;
}

/** One git folder. The keys are paths relative to it, and its own is ".". */
interface GitTree {
  gitDir: string;
  /** The same folder, relative to the workspace. */
  name: string;
  nodes: Map<string, GitNode>;
  children: Map<string, Set<string>>;
}

type Line = [name: string, path: string, node: GitNode];

const ROOT = '.';
/** Locks, temporary files, and the folders that hold other git folders. */
const NOT_SAVED =
  /\.lock$|^(modules|worktrees|FETCH_HEAD|gc\.pid|lfs\/tmp|fsmonitor--.*)$|^objects\/(.*\/)?(tmp_|\.tmp-)/;
/** The folders that can hold thousands of files. Git changes those by renaming, which changes the folder's stamp too. */
const CROWDED = /^(objects\/[0-9a-f]{2}$|refs\/|logs\/refs\/|(lfs|annex)\/|rr-cache\/)/;
/** In a git folder with more paths than this, a crowded folder's files are examined only if the folder has changed. */
const MAX_ALWAYS_EXAMINED = 400;

/** A copy of the git folders as they were last seen. It is kept in the folder of the workspace's mirror. */
export class GitMirror {
  readonly #store: Store;
  readonly #folder: string;
  readonly #log: string;
  readonly #pack: Pack;
  readonly #trees = new Map<string, GitTree>();
  #unwritten: Line[] = [];
  #obsoleteLinks: string[] = [];
  #liveBytes = 0;

  constructor(store: Store, folder: string) {
    this.#store = store;
    this.#folder = folder;
    this.#log = join(folder, 'git.jsonl');
    this.#pack = new Pack(join(folder, 'git.pack'));
    const packBytes = sizeOf(this.#pack.path);
    let tree: GitTree | undefined;
    for (const [name, path, { state, stamp }] of readRecords<Line>(this.#log)) {
      if (tree?.name !== name) tree = this.#treeOf(resolve(store.workspace, name));
      if (state.kind === 'file') state.pack = isLinked(state) ? join(folder, state.hash) : this.#pack.path;
      const isLost = state.kind === 'file' && !isLinked(state) && state.offset + state.size > packBytes;
      this.#set(tree, path, { state: isLost ? ABSENT : state, stamp });
    }
  }

  /** The size of the old versions that the copy still holds. */
  get staleBytes(): number {
    return Math.max(0, sizeOf(this.#pack.path) - 2 * this.#liveBytes);
  }

  /** The absolute paths of the files that could be neither copied nor linked. */
  unsaved(): string[] {
    return [...this.#trees.values()].flatMap(({ gitDir, nodes }) =>
      [...nodes]
        .filter(([, { state }]) => state.kind === 'unrecorded' && state.why === 'large')
        .map(([path]) => `${gitDir}/${path}`),
    );
  }

  /** Brings the copy up to date before a command. `tops` are the folders in the workspace that have a `.git` entry. */
  refresh(tops: Iterable<string>): void {
    for (const tree of this.#treesFor(tops)) this.#scan(tree, { keepsObjects: true });
  }

  /** Returns what changed since the last scan. Call `save` once the history has the changes. */
  compare(tops: Iterable<string>): GitChange[] {
    return this.#treesFor(tops).flatMap((tree) => {
      const files = this.#scan(tree, {});
      const found = this.#interpret(tree, files);
      if (!found.some(({ isDamage }) => isDamage)) return found;
      // What damaged one file may have written others in place.
      for (const [path, change] of this.#scan(tree, { isThorough: true }))
        if (!files.has(path)) files.set(path, change);
      return this.#interpret(tree, files);
    });
  }

  *files(): Generator<{ gitDir: string; path: string; state: FileState; stamp: Stamp }> {
    for (const { gitDir, nodes } of this.#trees.values())
      for (const [path, { state, stamp }] of nodes) if (state.kind === 'file') yield { gitDir, path, state, stamp };
  }

  save(): void {
    if (this.#unwritten.length > 0) appendJsonLines(this.#log, this.#unwritten);
    for (const link of this.#obsoleteLinks) rmSync(link, { force: true });
    this.#unwritten = [];
    this.#obsoleteLinks = [];
  }

  /** Includes the known folders that can no longer be found, since a command may have removed them. */
  #treesFor(tops: Iterable<string>): GitTree[] {
    for (const [gitDir, { nodes }] of this.#trees) if (nodes.size === 0) this.#trees.delete(gitDir);
    for (const gitDir of findGitFolders(this.#store, tops)) this.#treeOf(gitDir);
    return [...this.#trees.values()];
  }

  #interpret({ gitDir, nodes }: GitTree, files: Map<string, FileChange>): GitChange[] {
    return files.size > 0 ? interpret(this.#store, gitDir, files, (path) => nodes.get(path)?.state ?? ABSENT) : [];
  }

  #treeOf(gitDir: string): GitTree {
    const tree = this.#trees.get(gitDir) ?? {
      gitDir,
      name: relative(this.#store.workspace, gitDir),
      nodes: new Map(),
      children: new Map(),
    };
    this.#trees.set(gitDir, tree);
    return tree;
  }

  /** With `keepsObjects`, an object that has become corrupt keeps its earlier copy. */
  #scan(tree: GitTree, { isThorough = false, keepsObjects = false }): Map<string, FileChange> {
    const changes = new Map<string, FileChange>();
    const startedAt = Date.now();
    const examinesAll = isThorough || tree.nodes.size <= MAX_ALWAYS_EXAMINED;
    const listed = new Set<string>();

    const update = (path: string, state: PathState, stamp: Stamp): void => {
      const before = tree.nodes.get(path)?.state ?? ABSENT;
      const isChanged = !isSameState(before, state);
      const isRewritten = isChanged && before.kind === 'file' && roleOf(path) === 'object';
      if (keepsObjects && isRewritten && isCorruptCopy(path, state)) return;
      if (state.kind !== 'folder') for (const child of tree.children.get(path) ?? []) update(child, ABSENT, NO_STAMP);
      if (isChanged) changes.set(path, { before, after: state });
      this.#replace(tree, path, { state, stamp });
    };

    const visit = (path: string): void => {
      const absolute = path === ROOT ? tree.gitDir : `${tree.gitDir}/${path}`;
      const old = tree.nodes.get(path);
      const stats = path === ROOT && blockingParent(absolute) ? 'absent' : statsOf(absolute);
      if (stats === 'absent' && old) update(path, ABSENT, NO_STAMP);
      if (typeof stats === 'string') return;
      const isKnown = old !== undefined && hasStamp(old.stamp, stats);
      if (stats.isDirectory()) visitChildren(path, absolute, isKnown);
      // A folder is logged after its children, so that a crash cannot leave it known without them.
      if (!isKnown) update(path, this.#read(absolute, stats, old?.state), stampOf(stats, startedAt));
    };

    const visitChildren = (path: string, absolute: string, isKnown: boolean): void => {
      const known = tree.children.get(path) ?? [];
      if (isKnown) {
        // Git appends to a reflog in place, when it changes the ref.
        const examinesFiles = examinesAll || !CROWDED.test(path) || listed.has(path.replace(/^logs\//, ''));
        for (const child of examinesFiles ? known : (tree.children.get(`${path}/`) ?? [])) visit(child);
        return;
      }
      listed.add(path);
      const present = (attempt(() => listNames(absolute)) ?? []).map((name) =>
        path === ROOT ? name : `${path}/${name}`,
      );
      const all = new Set([...known, ...present.filter((child) => !NOT_SAVED.test(child))]);
      this.#pack.batch(() => all.forEach(visit));
    };

    // Refs come first, because they show which reflogs to examine.
    if (!examinesAll && tree.nodes.has('refs')) visit('refs');
    visit(ROOT);
    return changes;
  }

  #read(path: string, stats: Stats, old: PathState | undefined): PathState {
    if (!stats.isFile()) return readNonFileState(path, stats);
    const { fileBytes, treeBytes } = this.#store.limits;
    const hasRoom = this.#liveBytes + stats.size <= treeBytes;
    if ((stats.size > fileBytes || !hasRoom) && /\/objects\/.*[0-9a-f]{32}/.test(path)) {
      const linked = linkFile(path, stats, this.#folder);
      if (linked) return linked;
    }
    if (!hasRoom && stats.size > fileBytes / 64) return unrecorded('large');
    const known = old?.kind === 'file' ? old : undefined;
    return readFileState(path, stats, (chunks) =>
      this.#pack.add(chunks, (hash) => (hash === known?.hash ? known : undefined)),
    );
  }

  #replace(tree: GitTree, path: string, node: GitNode): void {
    const [before, after] = [tree.nodes.get(path)?.state ?? ABSENT, node.state];
    if (isLinked(before)) this.#obsoleteLinks.push(before.pack);
    // A file that was only touched or moved has the same link as before.
    if (isLinked(after)) this.#obsoleteLinks = this.#obsoleteLinks.filter((link) => link !== after.pack);
    this.#set(tree, path, node);
    const state = after.kind === 'file' ? { ...after, pack: '' } : after;
    this.#unwritten.push([tree.name, path, { ...node, state }]);
  }

  /** `children` lists a folder's entries under its path, and its subfolders alone under its path with a slash. */
  #set({ nodes, children }: GitTree, path: string, node: GitNode): void {
    this.#liveBytes += copiedBytes(node.state) - copiedBytes(nodes.get(path)?.state ?? ABSENT);
    const list = (key: string, isListed: boolean): void => {
      if (isListed) children.set(key, (children.get(key) ?? new Set<string>()).add(path));
      else children.get(key)?.delete(path);
    };
    if (node.state.kind === 'absent') nodes.delete(path);
    else nodes.set(path, node);
    if (path === ROOT) return;
    list(parentOf(path), node.state.kind !== 'absent');
    list(`${parentOf(path)}/`, node.state.kind === 'folder');
  }
}

const copiedBytes = (state: PathState): number => (state.kind === 'file' && !isLinked(state) ? state.size : 0);

function stampOf(stats: Stats, seenAt: number): Stamp {
  const { ctimeMs, mtimeMs, size, ino } = stats;
  return isRacy(stats, seenAt) ? NO_STAMP : { ctimeMs, mtimeMs, size, ino };
}
