import { rmSync, type Stats } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { appendJsonLines } from '@helve/system';
import { readNonFileState, saveFile } from '../observe.ts';
import { ABSENT, type FileState, type PathState, unrecorded } from '../state.ts';
import { readRecords, sizeOf } from '../store/disk.ts';
import { Pack } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import type { Stamp } from '../tree/stamp.ts';
import type { GitChange } from './change.ts';
import { isLinked, linkFile } from './contents.ts';
import { findGitFolders } from './folders.ts';
import { type FileChange, interpret } from './interpret.ts';
import { type GitNode, GitTree, type Storage } from './tree.ts';

type Line = [name: string, path: string, node: GitNode];

/** A copy of the git folders as they were last seen. It is kept in the folder of the workspace's mirror. */
export class GitMirror {
  readonly #store: Store;
  readonly #folder: string;
  readonly #log: string;
  readonly #pack: Pack;
  readonly #storage: Storage;
  readonly #trees = new Map<string, GitTree>();
  #unwritten: Line[] = [];
  #obsoleteLinks: string[] = [];
  #liveBytes = 0;

  constructor(store: Store, folder: string) {
    this.#store = store;
    this.#folder = folder;
    this.#log = join(folder, 'git.jsonl');
    this.#pack = new Pack(join(folder, 'git.pack'));
    this.#storage = { pack: this.#pack, read: this.#read.bind(this), logChange: this.#logChange.bind(this) };
    const packBytes = sizeOf(this.#pack.path);
    let tree: GitTree | undefined;
    for (const [name, path, { state, stamp }] of readRecords<Line>(this.#log)) {
      if (tree?.name !== name) tree = this.#treeOf(resolve(store.workspace, name));
      if (state.kind === 'file') state.pack = isLinked(state) ? join(folder, state.hash) : this.#pack.path;
      const isLost = state.kind === 'file' && !isLinked(state) && state.offset + state.size > packBytes;
      const node = { state: isLost ? ABSENT : state, stamp };
      this.#liveBytes += copiedBytes(node.state) - copiedBytes(tree.stateOf(path));
      tree.set(path, node);
    }
  }

  /** The size of the old versions that the copy still holds. */
  get staleBytes(): number {
    return Math.max(0, sizeOf(this.#pack.path) - 2 * this.#liveBytes);
  }

  /** The absolute paths of the files that could be neither copied nor linked. */
  unsaved(): string[] {
    return [...this.#trees.values()].flatMap(({ gitDir, unsaved }) =>
      Array.from(unsaved, (path) => `${gitDir}/${path}`),
    );
  }

  /** Brings the copy up to date before a command. `tops` are the folders in the workspace that have a `.git` entry. */
  refresh(tops: Iterable<string>): void {
    for (const tree of this.#treesFor(tops)) tree.scan(this.#storage, { keepsObjects: true });
  }

  /** Returns what changed since the last scan. Call `save` once the history has the changes. */
  compare(tops: Iterable<string>): GitChange[] {
    return this.#treesFor(tops).flatMap((tree) => {
      const files = tree.scan(this.#storage, {});
      const found = this.#interpret(tree, files);
      if (!found.some(({ isDamage }) => isDamage)) return found;
      // What damaged one file may have written others in place.
      for (const [path, change] of tree.scan(this.#storage, { isThorough: true }))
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

  #interpret({ gitDir, stateOf }: GitTree, files: Map<string, FileChange>): GitChange[] {
    return files.size > 0 ? interpret(this.#store, gitDir, files, stateOf) : [];
  }

  #treeOf(gitDir: string): GitTree {
    const tree = this.#trees.get(gitDir) ?? new GitTree(gitDir, relative(this.#store.workspace, gitDir));
    this.#trees.set(gitDir, tree);
    return tree;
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
    return saveFile(this.#pack, path, stats, old);
  }

  #logChange(tree: GitTree, path: string, node: GitNode): void {
    const [before, after] = [tree.stateOf(path), node.state];
    if (isLinked(before)) this.#obsoleteLinks.push(before.pack);
    // A file that was only touched or moved has the same link as before.
    if (isLinked(after)) this.#obsoleteLinks = this.#obsoleteLinks.filter((link) => link !== after.pack);
    this.#liveBytes += copiedBytes(after) - copiedBytes(before);
    const state = after.kind === 'file' ? { ...after, pack: '' } : after;
    this.#unwritten.push([tree.name, path, { ...node, state }]);
  }
}

const copiedBytes = (state: PathState): number => (state.kind === 'file' && !isLinked(state) ? state.size : 0);
