import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import type { Node } from './node.ts';

/** Below this many entries, a thread costs more in memory than it saves in time. */
const MIN_ENTRIES = 15_000;
/** The list is sent anew once this share of its files has changed or been added. */
const STALE_SHARE = 0.1;

/**
 * Given as text, so that no bundler has to find a second file. `shared[0]` is the number of the walk under way, and
 * `shared[slot]` that of the last walk during which the file was seen unchanged.
 */
const PROGRAM = `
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
 * In a large tree, a second thread checks files from the far end while the walk comes from the near one.
 * The walk never waits for it, and checks for itself whatever the thread has not vouched for.
 */
export class Scout {
  #worker: Worker | undefined;
  #shared = new Int32Array(new SharedArrayBuffer(4));
  #walk = 0;
  #unlisted = 0;

  /** Whether the file was seen with its node's stamp since this walk began. */
  vouchesFor({ slot }: Node): boolean {
    return slot > 0 && Atomics.load(this.#shared, slot) === this.#walk;
  }

  start(): void {
    Atomics.store(this.#shared, 0, ++this.#walk);
    this.#worker?.postMessage(this.#walk);
  }

  stop(): void {
    Atomics.store(this.#shared, 0, 0);
  }

  /** Gets ready for the next walk, after one that saw so many entries and replaced so many nodes. */
  async prepare(root: Node, entries: number, replaced: number): Promise<void> {
    this.#unlisted += replaced;
    if (entries < MIN_ENTRIES || availableParallelism() < 2) return;
    if (this.#worker && this.#unlisted < entries * STALE_SHARE) return;
    if (!this.#worker) {
      const { Worker } = await import('node:worker_threads');
      // If the thread fails, walks only take longer.
      this.#worker = new Worker(PROGRAM, { eval: true, execArgv: [] }).on('error', () => {});
      this.#worker.unref();
    }
    this.#sendList(root, entries);
  }

  close(): void {
    void this.#worker?.terminate();
    this.#worker = undefined;
  }

  /** In the order of the walk. */
  #sendList(root: Node, entries: number): void {
    const paths: string[] = [];
    const stamps = new Float64Array(entries * 4);
    this.#unlisted = 0;
    for (let folders = [root], parent = folders.pop(); parent; parent = folders.pop()) {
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
