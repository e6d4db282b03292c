import { messageOf } from '@helve/core';
import { unifiedDiff } from './diff.ts';
import { noticesFor } from './notices.ts';
import { restore } from './restore/restore.ts';
import type { Direction, Turn } from './store/entry.ts';
import { Store } from './store/store.ts';
import { TreeTracker } from './tree/tracker.ts';
import type { CheckpointOptions, PastRestoration, Recording, Restoration } from './types.ts';
import { watchPath } from './watch-path.ts';

/** Implements `createCheckpoints`, which loads it on first use. Operations run one at a time, in call order. */
export class CheckpointService {
  readonly #store: Store;
  readonly #tree: TreeTracker;
  /** The paths that each turn's file tools changed. */
  readonly #edited = new WeakMap<Turn, Set<string>>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(options: CheckpointOptions) {
    this.#store = new Store(options);
    this.#tree = new TreeTracker(this.#store);
  }

  record(turn: Turn): Recording {
    const edited = this.#edited.get(turn) ?? new Set();
    this.#edited.set(turn, edited);
    // There is one function for each watched path, and one for the tree. Each records the result and returns notices.
    const finishers = new Map<string, () => string[] | Promise<string[]>>();
    const watch = (key: string, begin: () => Promise<() => string[] | Promise<string[]>>): Promise<void> =>
      this.#enqueue(async () => {
        if (finishers.has(key)) return;
        this.#store.prepare();
        await this.#tree.recover();
        finishers.set(key, await begin());
      });

    return {
      watchTree: () =>
        watch('', async () => {
          const skipped = await this.#tree.begin(turn);
          // Watch the ignored files that this turn edited, or a command's change to one would look like the user's.
          const ends = [...edited]
            .filter((path) => this.#tree.ignores(path))
            .map((path) => watchPath(this.#store, turn, path));
          return async () => {
            for (const end of ends) end();
            return noticesFor([...skipped, ...(await this.#tree.end(turn))]);
          };
        }),
      watchPath: (path) =>
        watch(path, async () => {
          const end = watchPath(this.#store, turn, path);
          if (this.#store.covers(path)) edited.add(path);
          return () => noticesFor(end());
        }),
      finish: () =>
        this.#enqueue(async () => {
          const notices: string[] = [];
          for (const end of finishers.values()) {
            try {
              notices.push(...(await end()));
            } catch (error) {
              notices.push(`What this call changed could not be recorded, so undo needs --force: ${messageOf(error)}`);
            }
          }
          finishers.clear();
          return [...new Set(notices)];
        }),
    };
  }

  restore(direction: Direction, force: boolean): Promise<Restoration> {
    return this.#enqueue(async () => {
      try {
        if (this.#store.exists()) await this.#tree.recover();
        return await restore(this.#store, direction, force);
      } catch (error) {
        return {
          ok: false,
          message: `Could not ${direction}, and nothing was changed: ${messageOf(error)}`,
          paths: [],
        };
      }
    });
  }

  diff(conversation: string | undefined): Promise<string> {
    return this.#enqueue(() => {
      const notUndone = this.#store.exists() ? this.#store.history.reversible('undo') : [];
      const entries = conversation
        ? notUndone.filter((entry) => entry.header.conversation === conversation).reverse()
        : [notUndone.find((entry) => entry.hasEffect())];
      return unifiedDiff(entries.flatMap((entry) => entry?.changes() ?? []));
    });
  }

  async restorationsSince(time: number): Promise<PastRestoration[]> {
    if (!this.#store.exists()) return [];
    return this.#store.history.since(time).flatMap((entry) => {
      const { kind, label } = entry.header;
      if (kind === 'turn') return [];
      const paths = entry.changes().map(({ path }) => path);
      return paths.length > 0 ? [{ kind, label, paths }] : [];
    });
  }

  close(): Promise<void> {
    return this.#enqueue(() => this.#tree.release());
  }

  #enqueue<Result>(operation: () => Result | Promise<Result>): Promise<Result> {
    const result = this.#queue.then(operation);
    this.#queue = result.catch(() => {});
    return result;
  }
}
