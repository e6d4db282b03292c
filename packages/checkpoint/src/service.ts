import { messageOf } from '@helve/core';
import { attempt } from '@helve/system';
import { type Change, isFileChange } from './change.ts';
import { unifiedDiff } from './diff.ts';
import { refAndIndexPaths } from './git/report.ts';
import { noticesFor } from './notices.ts';
import { nameOf } from './paths.ts';
import { type RestoreOptions, restore } from './restore/restore.ts';
import type { Direction, Turn } from './store/entry.ts';
import { Store } from './store/store.ts';
import type { BackgroundCommand } from './tree/background.ts';
import { affectsDisposability } from './tree/disposable.ts';
import { coveringPaths } from './tree/read-only.ts';
import { TreeTracker } from './tree/tracker.ts';
import type { CheckpointOptions, Coverage, PastRestoration, Recording, Restoration } from './types.ts';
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
    const removed = new Map<string, number>();
    const changed = new Set<string>();
    const noted = (changes: Change[]): Change[] => {
      for (const { path } of changes.filter(isFileChange)) changed.add(path);
      return changes;
    };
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
          // Watch the disposable files that this turn edited, or a command's change to one would look like the user's.
          const ends = [...edited]
            .filter((path) => this.#tree.skips(path))
            .map((path) => watchPath(this.#store, turn, path));
          return async () => {
            for (const end of ends) end();
            const changes = noted(await this.#tree.end(turn));
            for (const { path, before, after } of changes) {
              if (before.kind === 'file' && after?.kind === 'absent') removed.set(path, before.size);
            }
            return noticesFor([...skipped, ...changes]);
          };
        }),
      unsavedPaths: () => coveringPaths(this.#tree.unsaved()),
      removedFiles: () => removed,
      changedFiles: () => [...changed].sort(),
      watchBackground: (command, ended) => {
        const job = { turn, command };
        this.#tree.background.add(job);
        void ended.then(() => this.#enqueue(() => this.#recordBackground(job)));
      },
      watchPath: (path) =>
        watch(path, async () => {
          // A job's earlier change to this path must come before this call's in the history.
          await this.#recordBackground();
          // If the tree cannot be saved, the next command reports that, and this one file is still covered.
          if (affectsDisposability(nameOf(path))) await this.#tree.refresh().catch(() => {});
          const end = watchPath(this.#store, turn, path);
          if (this.#store.covers(path)) edited.add(path);
          return () => noticesFor(noted(end()));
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

  restore(direction: Direction, options: RestoreOptions): Promise<Restoration> {
    return this.#enqueue(async () => {
      try {
        if (this.#store.exists()) await this.#tree.recover();
        await this.#recordBackground();
        return await restore(this.#store, direction, options);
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
      return unifiedDiff(entries.flatMap((entry) => entry?.changes() ?? []).filter(({ isUncertain }) => !isUncertain));
    });
  }

  async restorationsSince(time: number): Promise<PastRestoration[]> {
    if (!this.#store.exists()) return [];
    return this.#store.history.since(time).flatMap((entry) => {
      const { kind, label } = entry.header;
      if (kind === 'turn') return [];
      const paths = [...entry.changes().map(({ path }) => path), ...refAndIndexPaths(entry.gitChanges())];
      return paths.length > 0 ? [{ kind, label, paths }] : [];
    });
  }

  coverage(): Promise<Coverage> {
    return this.#enqueue(() => this.#tree.survey());
  }

  close(): Promise<void> {
    return this.#enqueue(async () => {
      this.#tree.background.clear();
      await this.#recordBackground();
      this.#tree.release();
    });
  }

  /**
   * Records what background commands have changed since the last call, and goes on watching all but the one that ended.
   * After a failure, the mirror still holds the earlier state, and the next call recovers the changes from it.
   */
  async #recordBackground(ended?: BackgroundCommand): Promise<void> {
    await this.#tree.recordBackground().catch(() => {});
    if (ended) this.#tree.background.delete(ended);
    attempt(() => this.#tree.watchBackground());
  }

  #enqueue<Result>(operation: () => Result | Promise<Result>): Promise<Result> {
    const result = this.#queue.then(operation);
    this.#queue = result.catch(() => {});
    return result;
  }
}
