import { existsSync, mkdirSync, renameSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { appendJsonLines } from '@helve/system';
import { GitMirror } from '../git/mirror.ts';
import { MB } from '../limits.ts';
import { parentOf } from '../paths.ts';
import type { PathState } from '../state.ts';
import { listOrEmpty, PRIVATE_FOLDER, readRecords, sizeOf, unlessMissing } from '../store/disk.ts';
import { type Turn, withoutPack } from '../store/entry.ts';
import type { HistoryPosition } from '../store/history.ts';
import { isOwnerAlive, newIdleName, newOwnerName } from '../store/owner.ts';
import { Pack } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import type { BackgroundCommand } from './background.ts';
import { newNode, nodeWithoutStamp, type TreeNode } from './node.ts';
import { LARGE, type NodeUpdate } from './walk-result.ts';

/** Describes a running command. While this exists, the mirror holds the state from before that command. */
export interface PendingCommand {
  turn: Turn;
  /** The id of the entry with the turn's earlier calls. */
  entry: number | undefined;
  mark: HistoryPosition;
  since: number;
  /** The folders that were recorded. Format 1 has only the workspace. */
  roots?: readonly string[];
  /** Set between calls, when only these commands are running. */
  background?: BackgroundCommand[];
  /** Whether the command's text contains the word git. */
  namesGit?: boolean;
}

/** `flag` means "was listed" for a folder, and `isRacy` for anything else. */
type Line = [
  path: string,
  state: PathState,
  ctimeMs: number,
  mtimeMs: number,
  size: number,
  ino: number,
  flag: boolean,
];

const PENDING = 'pending.jsonl';
const MIN_STALE_BYTES = 64 * MB;

/**
 * A copy of the workspace as it was last seen, stored as a log of nodes and a pack of file contents. A process claims a
 * mirror by renaming its folder. The history copies what it needs, so a mirror can be deleted safely.
 */
export class Mirror {
  /** The workspace and the added folders, by path. */
  readonly roots: Map<string, TreeNode>;
  readonly pack: Pack;
  git: GitMirror;
  readonly #store: Store;
  readonly folder: string;
  readonly #log: string;

  private constructor(store: Store, folder: string) {
    this.#store = store;
    this.folder = folder;
    this.#log = join(folder, 'nodes.jsonl');
    this.pack = new Pack(join(folder, 'contents.pack'));
    this.git = new GitMirror(store, folder);
    const pending = this.readPending();
    this.roots = newRoots(pending ? (pending.roots ?? [store.workspace]) : store.roots);
    this.#load();
  }

  /** Claims an unused mirror, or creates one. Further unused ones, left by concurrent agents, are deleted. */
  static claim(store: Store): Mirror {
    const [first, ...spare] = [...claimAll(store, false)];
    for (const folder of spare) rmSync(folder, { recursive: true, force: true });
    const folder = first ?? join(store.mirrors, newOwnerName());
    mkdirSync(folder, PRIVATE_FOLDER);
    return new Mirror(store, folder);
  }

  /** Claims the mirrors whose process died or released them while a command was running. */
  static *claimInterrupted(store: Store): Generator<Mirror> {
    for (const folder of claimAll(store, true)) yield new Mirror(store, folder);
  }

  exists(): boolean {
    return existsSync(this.folder);
  }

  /** Whether most of its size is old versions, given the current size of the workspace. */
  needsRebuild(liveBytes: number): boolean {
    return sizeOf(this.pack.path) + sizeOf(this.#log) + this.git.staleBytes > 2 * liveBytes + MIN_STALE_BYTES;
  }

  /**
   * Deletes the stored copies, and makes the next walk read every file again. The tree is kept, because it records
   * which paths are saved although they now look disposable.
   */
  rebuild(): void {
    this.discard();
    mkdirSync(this.folder, PRIVATE_FOLDER);
    this.git = new GitMirror(this.#store, this.folder);
    for (let nodes = [...this.roots.values()], node = nodes.pop(); node; node = nodes.pop()) {
      if (node.state.kind === 'file') node.state = LARGE;
      node.isRacy = true;
      node.slot = 0;
      for (const child of node.folder?.children.values() ?? []) nodes.push(child);
    }
  }

  save(updates: readonly NodeUpdate[]): void {
    const lines = updates.map(({ path, node }): Line => {
      const flag = node.state.kind === 'folder' ? node.folder !== undefined : node.isRacy;
      return [
        this.#store.relative(path),
        withoutPack(node.state),
        node.ctimeMs,
        node.mtimeMs,
        node.size,
        node.ino,
        flag,
      ];
    });
    appendJsonLines(this.#log, lines);
    this.git.save();
  }

  readPending(): PendingCommand | undefined {
    return readPending(this.folder);
  }

  setPending(pending: PendingCommand): void {
    appendJsonLines(join(this.folder, PENDING), [pending]);
  }

  clearPending(): void {
    unlinkSync(join(this.folder, PENDING));
  }

  release(): void {
    unlessMissing(() => renameSync(this.folder, join(this.#store.mirrors, newIdleName())));
  }

  discard(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  #load(): void {
    const folders = new Map([...this.roots].map(([path, { folder }]) => [path, folder]));
    const packBytes = sizeOf(this.pack.path);
    for (const [name, state, ctimeMs, mtimeMs, size, ino, flag] of readRecords<Line>(this.#log)) {
      const path = this.#store.absolute(name);
      if (this.roots.has(path)) continue;
      const siblings = folders.get(parentOf(path))?.children;
      if (state.kind === 'file') state.pack = this.pack.path;
      const isLost = state.kind === 'file' && state.offset + state.size > packBytes;
      // A folder is always listed again, in case a crash lost the lines of its children. A large one may have shrunk.
      const node = newNode(
        state,
        { ctimeMs, mtimeMs, size, ino },
        state.kind === 'folder' || state.kind === 'unrecorded' || flag,
      );
      if (state.kind === 'folder' && flag) node.folder = siblings?.get(path)?.folder ?? { children: new Map() };
      if (node.folder) folders.set(path, node.folder);
      else folders.delete(path);
      if (state.kind === 'absent' || isLost) siblings?.delete(path);
      else siblings?.set(path, node);
    }
  }
}

export function newRoots(paths: readonly string[]): Map<string, TreeNode> {
  const newRoot = (): TreeNode => ({
    ...nodeWithoutStamp({ kind: 'folder', mode: 0 }),
    folder: { children: new Map() },
  });
  return new Map(paths.map((path) => [path, newRoot()]));
}

const readPending = (folder: string): PendingCommand | undefined =>
  [...readRecords<PendingCommand>(join(folder, PENDING))].at(-1);

/** The commands that are running in the foreground, except the one that the given mirror watches. */
export function runningCommands(mirrors: string, ownMirror: string): PendingCommand[] {
  return listOrEmpty(mirrors).flatMap((name) => {
    const folder = join(mirrors, name);
    const pending = folder === ownMirror ? undefined : readPending(folder);
    return pending && !pending.background && isOwnerAlive(name) ? pending : [];
  });
}

function* claimAll(store: Store, isPending: boolean): Generator<string> {
  for (const name of listOrEmpty(store.mirrors)) {
    const free = join(store.mirrors, name);
    if (existsSync(join(free, PENDING)) !== isPending || isOwnerAlive(name)) continue;
    const own = join(store.mirrors, newOwnerName());
    unlessMissing(() => renameSync(free, own));
    if (existsSync(own)) yield own;
  }
}
