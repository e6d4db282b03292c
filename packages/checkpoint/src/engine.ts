import { messageOf } from '@helve/core';
import { unifiedDiff } from './diff.ts';
import { noticesFor } from './notices.ts';
import { watchPath } from './path-watch.ts';
import { restore } from './restore/restore.ts';
import type { Direction, Turn } from './store/entry.ts';
import { Store } from './store/store.ts';
import { TreeWatch } from './tree/watch.ts';
import type { CheckpointOptions, PastRestoration, Recording, Restoration } from './types.ts';

/** Everything behind `createCheckpoints`. Its operations run one at a time, in the order asked. */
export class Engine {
  readonly #store: Store;
  readonly #tree: TreeWatch;
  /** The paths that each turn's file tools changed. */
  readonly #edited = new WeakMap<Turn, Set<string>>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(options: CheckpointOptions) {
    this.#store = new Store(options);
    this.#tree = new TreeWatch(this.#store);
  }

  record(turn: Turn): Recording {
    const edited = this.#edited.get(turn) ?? new Set();
    this.#edited.set(turn, edited);
    // One for each path, and one for the tree. Each ends its watch, and gives what the user should know.
    const endings = new Map<string, () => string[] | Promise<string[]>>();
    const watch = (key: string, begin: () => Promise<() => string[] | Promise<string[]>>): Promise<void> =>
      this.#enqueue(async () => {
        if (endings.has(key)) return;
        this.#store.prepare();
        await this.#tree.recover();
        endings.set(key, await begin());
      });

    return {
      watchTree: () =>
        watch('', async () => {
          const skipped = await this.#tree.begin(turn);
          // Unless these are followed, what a command does to an edited file passes for the user's work.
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
          for (const end of endings.values()) {
            try {
              notices.push(...(await end()));
            } catch (error) {
              notices.push(`What this call changed could not be recorded, so undo needs --force: ${messageOf(error)}`);
            }
          }
          endings.clear();
          return [...new Set(notices)];
        }),
    };
  }

  restore(direction: Direction, force: boolean): Promise<Restoration> {
    return this.#enqueue(async () => {
      try {
        if (this.#store.exists()) await this.#tree.recover();
        return restore(this.#store, direction, force);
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
      const standing = this.#store.exists() ? this.#store.history.reversible('undo') : [];
      const entries = conversation
        ? standing.filter((entry) => entry.header.conversation === conversation).reverse()
        : [standing.find((entry) => entry.matters())];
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
