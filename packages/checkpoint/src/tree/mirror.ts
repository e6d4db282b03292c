import { existsSync, mkdirSync, renameSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { MB } from '../limits.ts';
import { parentOf } from '../names.ts';
import type { State } from '../state.ts';
import { appendLines, listing, PRIVATE_FOLDER, readLines, sizeOf, unlessMissing } from '../store/disk.ts';
import { type Turn, withoutPack } from '../store/entry.ts';
import type { Mark } from '../store/history.ts';
import { isOwnerAlive, newIdleName, newOwnerName } from '../store/owner.ts';
import { Pack } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import { type Node, newNode, unstamped } from './node.ts';
import type { Update } from './survey.ts';

/** A command is running, and the mirror holds the state before it. */
export interface Pending {
  turn: Turn;
  /** The turn's entry so far. */
  entry: number | undefined;
  mark: Mark;
  since: number;
}

type Line = [path: string, state: State, ctimeMs: number, mtimeMs: number, size: number, ino: number, flag: boolean];

const PENDING = 'pending.jsonl';
const MIN_WASTE_BYTES = 64 * MB;

/**
 * A copy of the workspace as it was last seen, which outlasts the process: a log of nodes, and a pack of their bytes.
 * A process takes one for itself by renaming its folder. History copies what it needs, so a mirror can be thrown away.
 */
export class Mirror {
  readonly root: Node = unstamped({ kind: 'folder', mode: 0 });
  readonly pack: Pack;
  readonly #store: Store;
  readonly #folder: string;
  readonly #log: string;

  private constructor(store: Store, folder: string) {
    this.#store = store;
    this.#folder = folder;
    this.#log = join(folder, 'nodes.jsonl');
    this.pack = new Pack(join(folder, 'contents.pack'));
    this.#load();
  }

  /** One that nobody holds, or a new one. Any others are left over from agents that ran side by side. */
  static take(store: Store): Mirror {
    const [first, ...spare] = [...claimAll(store, false)];
    for (const folder of spare) rmSync(folder, { recursive: true, force: true });
    const folder = first ?? join(store.mirrors, newOwnerName());
    mkdirSync(folder, PRIVATE_FOLDER);
    return new Mirror(store, folder);
  }

  /** Those whose process died, or gave up, while a command ran. */
  static *takeInterrupted(store: Store): Generator<Mirror> {
    for (const folder of claimAll(store, true)) yield new Mirror(store, folder);
  }

  exists(): boolean {
    return existsSync(this.#folder);
  }

  /** Whether it is mostly old versions, given the bytes that the workspace holds now. */
  isWasteful(liveBytes: number): boolean {
    return sizeOf(this.pack.path) + sizeOf(this.#log) > 2 * liveBytes + MIN_WASTE_BYTES;
  }

  save(updates: readonly Update[]): void {
    appendLines(this.#log, updates, ({ path, node }): Line => {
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
  }

  readPending(): Pending | undefined {
    return [...readLines<Pending>(join(this.#folder, PENDING))].at(-1);
  }

  setPending(pending: Pending): void {
    appendLines(join(this.#folder, PENDING), [pending], (line) => line);
  }

  clearPending(): void {
    unlinkSync(join(this.#folder, PENDING));
  }

  release(): void {
    unlessMissing(() => renameSync(this.#folder, join(this.#store.mirrors, newIdleName())));
  }

  discard(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #load(): void {
    this.root.folder = { children: new Map() };
    const folders = new Map([[this.#store.workspace, this.root.folder]]);
    const packBytes = sizeOf(this.pack.path);
    for (const [name, state, ctimeMs, mtimeMs, size, ino, flag] of readLines<Line>(this.#log)) {
      const path = this.#store.prefix + name;
      const siblings = folders.get(parentOf(path))?.children;
      if (state.kind === 'file') state.pack = this.pack.path;
      const isLost = state.kind === 'file' && state.offset + state.size > packBytes;
      // A folder is always listed anew, in case a crash cut off the lines of its children.
      const node = newNode(state, { ctimeMs, mtimeMs, size, ino }, state.kind === 'folder' || flag);
      if (state.kind === 'folder' && flag) node.folder = siblings?.get(path)?.folder ?? { children: new Map() };
      if (node.folder) folders.set(path, node.folder);
      else folders.delete(path);
      if (state.kind === 'absent' || isLost) siblings?.delete(path);
      else siblings?.set(path, node);
    }
  }
}

function* claimAll(store: Store, isPending: boolean): Generator<string> {
  for (const name of listing(store.mirrors)) {
    const free = join(store.mirrors, name);
    if (existsSync(join(free, PENDING)) !== isPending || isOwnerAlive(name)) continue;
    const own = join(store.mirrors, newOwnerName());
    unlessMissing(() => renameSync(free, own));
    if (existsSync(own)) yield own;
  }
}
