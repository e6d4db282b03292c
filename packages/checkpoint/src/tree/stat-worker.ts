import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import type { TreeNode } from './node.ts';

/** Below this many entries, a thread costs more in memory than it saves in time. */
const MIN_ENTRIES = 15_000;
/** The list is sent again once this fraction of its files has changed or been added. */
const STALE_FRACTION = 0.1;

/**
 * The worker is a string, so that bundlers need no second entry. `shared[0]` is the number of the current walk, and
 * `shared[slot]` that of the last walk during which the file was seen unchanged.
 */
const WORKER_SOURCE = `
const { lstatSync } = require('node:fs');
let paths, stamps, shared;
require('node:worker_threads').parentPort.on('message', (message) => {
  if (typeof message === 'object') return void ({ paths, stamps, shared } = message);
  for (let slot = paths.length; slot > 0 && Atomics.load(shared, 0) === message; slot--) {
    try {
      const { ctimeMs, mtimeMs, size, ino } = lstatSync(paths[slot - 1]);
      const at = (slot - 1) * 4;
      if (ctimeMs === stamps[at] && mtimeMs === stamps[at + 1] && size === stamps[at + 2] && ino === stamps[at + 3]) {
        Atomics.store(shared, slot, message);
      }
    } catch {}
  }
});`;

/**
 * In a large tree, a second thread checks files from the end of the list while the walk starts at the beginning. The
 * walk never waits for the thread, and checks every file that the thread has not confirmed as unchanged.
 * Without it, recording a command in a 50,000-file repository takes up to twice as long.
 */
export class StatWorker {
  #worker: Worker | undefined;
  #shared = new Int32Array(new SharedArrayBuffer(4));
  #walk = 0;
  #unlisted = 0;

  /** Whether the thread has seen the file unchanged since this walk began. */
  isUnchanged({ slot }: TreeNode): boolean {
    return slot > 0 && Atomics.load(this.#shared, slot) === this.#walk;
  }

  start(): void {
    Atomics.store(this.#shared, 0, ++this.#walk);
    this.#worker?.postMessage(this.#walk);
  }

  stop(): void {
    Atomics.store(this.#shared, 0, 0);
  }

  /** Prepares for the next walk, given how many entries the last one saw and how many nodes it replaced. */
  async prepare(roots: TreeNode[], entries: number, replaced: number): Promise<void> {
    this.#unlisted += replaced;
    if (entries < MIN_ENTRIES || availableParallelism() < 2) return;
    if (this.#worker && this.#unlisted < entries * STALE_FRACTION) return;
    if (!this.#worker) {
      const { Worker } = await import('node:worker_threads');
      // If the thread fails, walks only take longer.
      this.#worker = new Worker(WORKER_SOURCE, { eval: true, execArgv: [] }).on('error', () => {});
      this.#worker.unref();
    }
    this.#sendList(roots, entries);
  }

  close(): void {
    void this.#worker?.terminate();
    this.#worker = undefined;
  }

  /** Sends the files in the order in which the walk visits them. */
  #sendList(roots: TreeNode[], entries: number): void {
    const paths: string[] = [];
    const stamps = new Float64Array(entries * 4);
    this.#unlisted = 0;
    for (let folders = roots.toReversed(), parent = folders.pop(); parent; parent = folders.pop()) {
      for (const [path, node] of parent.folder?.children ?? []) {
        if (node.folder) folders.push(node);
        const isListed = node.state.kind === 'file' && !node.isRacy && path.isWellFormed() && paths.length < entries;
        if (isListed) stamps.set([node.ctimeMs, node.mtimeMs, node.size, node.ino], paths.length * 4);
        node.slot = isListed ? paths.push(path) : 0;
      }
    }
    this.#shared = new Int32Array(new SharedArrayBuffer((paths.length + 1) * 4));
    this.#worker?.postMessage({ paths, stamps, shared: this.#shared }, [stamps.buffer]);
  }
}
