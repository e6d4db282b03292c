import { messageOf, type OwnContent } from '@helve/core';
import { attempt } from '@helve/system';
import type { Lineage } from './authorship/lineage.ts';
import { type Change, isFileChange } from './change.ts';
import { refAndIndexPaths } from './git/report.ts';
import { noticesFor } from './notices.ts';
import { readState } from './observe.ts';
import { nameOf } from './paths.ts';
import type { Direction, Turn } from './store/entry.ts';
import { collect } from './store/pack.ts';
import { Store } from './store/store.ts';
import { isBy, isRevert } from './store/timeline.ts';
import type { BackgroundCommand } from './tree/background.ts';
import { affectsDisposability } from './tree/disposable.ts';
import { coveringPaths } from './tree/read-only.ts';
import { TreeTracker } from './tree/tracker.ts';
import type {
  Author,
  ChangedFile,
  ChangesOptions,
  CheckpointOptions,
  Coverage,
  PastRestoration,
  Recording,
  Restoration,
  RewindOptions,
  UndoOptions,
} from './types.ts';
import { watchPath } from './watch-path.ts';

/** Most processes only record, so the code that restores or compares is loaded on first use. */
type Restoring = typeof import('./restore/select.ts');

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

  record(turn: Turn, author: Author | undefined): Recording {
    const edited = this.#edited.get(turn) ?? new Set();
    this.#edited.set(turn, edited);
    // There is one function for each watched path, and one for the tree. Each records the result and returns notices.
    const finishers = new Map<string, () => string[] | Promise<string[]>>();
    const removed = new Map<string, number>();
    const changed = new Set<string>();
    let areUnsavedReadOnly = false;
    const noted = (changes: Change[]): Change[] => {
      for (const { path } of changes.filter(isFileChange)) changed.add(path);
      return changes;
    };
    // A commit asks about each of its files, so the history is read once.
    let history: Change[] | undefined;
    const ownChanges = async (): Promise<Change[]> => {
      history ??= await this.#changesBy(author);
      return history;
    };
    const watch = (key: string, begin: () => Promise<() => string[] | Promise<string[]>>): Promise<void> =>
      this.#enqueue(async () => {
        if (finishers.has(key)) return;
        this.#store.prepare();
        await this.#tree.recover();
        finishers.set(key, await begin());
      });

    return {
      watchTree: (command) =>
        watch('', async () => {
          const skipped = await this.#tree.begin(turn, command);
          // Watch the disposable files that this turn edited, or a command's change to one would look like the user's.
          const ends = [...edited]
            .filter((path) => this.#tree.skips(path))
            .map((path) => watchPath(this.#store, turn, path));
          return async () => {
            for (const end of ends) end();
            const changes = noted(await this.#tree.end(turn, command, areUnsavedReadOnly));
            for (const { path, before, after } of changes) {
              if (before.kind === 'file' && after?.kind === 'absent') removed.set(path, before.size);
            }
            return noticesFor([...skipped, ...changes]);
          };
        }),
      unsavedPaths: () => coveringPaths(this.#tree.unsaved()),
      noteUnsavedReadOnly() {
        areUnsavedReadOnly = true;
      },
      removedFiles: () => removed,
      conversationFiles: () =>
        this.#enqueue(async () => [...new Set((await ownChanges()).filter(isFileChange).map(({ path }) => path))]),
      ownContent: (path, base) => this.#enqueue(async () => author && this.#ownContent(await ownChanges(), path, base)),
      originOf: (path) =>
        this.#enqueue(async () => this.#store.absolute((await this.#lineage(await ownChanges(), path)).origin)),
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
          history = undefined;
          return [...new Set(notices)];
        }),
    };
  }

  restore(direction: Direction, options: UndoOptions): Promise<Restoration> {
    return this.#restore(direction, ({ restore }) => restore(this.#store, direction, options));
  }

  rewind(options: RewindOptions): Promise<Restoration> {
    return this.#restore('rewind', ({ rewind }) => rewind(this.#store, options));
  }

  changes(options: ChangesOptions): Promise<ChangedFile[]> {
    return this.#enqueue(async () => {
      if (!this.#store.exists()) return [];
      const { changedFiles } = await import('./authorship/review.ts');
      return changedFiles(this.#store, options, (change, force) =>
        this.#restore('revert', ({ revert }) => revert(this.#store, options.author, change, { force })),
      );
    });
  }

  diff(conversation: string | undefined): Promise<string> {
    return this.#enqueue(async () => {
      if (!this.#store.exists()) return '';
      const { unifiedDiff } = await import('./diff.ts');
      const timeline = this.#store.history.timeline();
      const changes = conversation ? timeline.changesBy({ conversation }) : (timeline.next('undo')?.changes() ?? []);
      return unifiedDiff(changes.filter(({ isUncertain }) => !isUncertain));
    });
  }

  async restorationsSince(time: number, author?: Author): Promise<PastRestoration[]> {
    if (!this.#store.exists()) return [];
    const entries = this.#store.history.since(time);
    const reverts = new Set(entries.flatMap(({ id, header }) => (isRevert(header) ? id : [])));
    // A revert that has already been redone changed nothing, so neither of the two is reported.
    const cancelled = entries.flatMap(({ id, header: { reverses } }) =>
      typeof reverses === 'number' && reverts.has(reverses) ? [id, reverses] : [],
    );
    return entries.flatMap((entry) => {
      const { kind, label, isRewind } = entry.header;
      if (kind === 'turn' || !isBy(author, entry.header) || cancelled.includes(entry.id)) return [];
      const paths = [...entry.changes().map(({ path }) => path), ...refAndIndexPaths(entry.gitChanges())];
      return paths.length > 0
        ? [{ kind, label, paths, ...(isRevert(entry.header) && { isPartial: true }), ...(isRewind && { isRewind }) }]
        : [];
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

  #restore(action: string, work: (restoring: Restoring) => Promise<Restoration>): Promise<Restoration> {
    return this.#enqueue(async () => {
      try {
        if (this.#store.exists()) await this.#tree.recover();
        await this.#recordBackground();
        return await work(await import('./restore/select.ts'));
      } catch (error) {
        return { ok: false, message: `Could not ${action}, and nothing was changed: ${messageOf(error)}`, paths: [] };
      }
    });
  }

  async #ownContent(
    all: readonly Change[],
    path: string,
    base: Uint8Array | undefined,
  ): Promise<OwnContent | undefined> {
    const store = this.#store;
    if (!store.covers(path)) return undefined;
    const { changes } = await this.#lineage(all, path);
    const { ownContent } = await import('./authorship/own-content.ts');
    const now = readState(path, store.limits.fileBytes, collect);
    return now.kind === 'unrecorded' ? undefined : ownContent(changes, base, now);
  }

  async #lineage(all: readonly Change[], path: string): Promise<Lineage> {
    const { lineageOf } = await import('./authorship/lineage.ts');
    return lineageOf(all, this.#store.relative(path));
  }

  async #changesBy(author: Author | undefined): Promise<Change[]> {
    if (!author || !this.#store.exists()) return [];
    await this.#recordBackground();
    const changes = this.#store.history.timeline().changesBy(author, { reverts: true });
    return changes.map((change) => (change.isUncertainRemoval ? { ...change, isUncertain: true } : change));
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
