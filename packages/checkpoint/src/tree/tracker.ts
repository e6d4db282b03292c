import { type Change, mergeByPath } from '../change.ts';
import type { GitChange } from '../git/change.ts';
import { withTrailingSlash } from '../paths.ts';
import { isSameState } from '../state.ts';
import type { Turn } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import { readIgnoreFile } from './ignore-file.ts';
import { type IgnoreRules, inheritedRules } from './ignore-rules.ts';
import { Mirror, type PendingCommand } from './mirror.ts';
import { isIgnored } from './node.ts';
import { changesIn, readFiles, requireWithinLimits, TooLargeError } from './scan.ts';
import { StatWorker } from './stat-worker.ts';
import { Walk, type WalkPhase } from './walk.ts';
import type { NodeUpdate, WalkResult } from './walk-result.ts';

/** Finds what commands change, by comparing the workspace with a mirror before and after each. */
export class TreeTracker {
  readonly #store: Store;
  readonly #outerRules: () => IgnoreRules;
  readonly #statWorker = new StatWorker();
  #mirror: Mirror | undefined;
  #pending: PendingCommand | undefined;
  #lastTurn: Turn | undefined;
  /** How many calls are being watched. */
  #calls = 0;
  #needsRebuild = false;
  /** Cached until the workspace's .gitignore changes. */
  #refusal: { error: TooLargeError; ignoreFile: string } | undefined;

  constructor(store: Store) {
    this.#store = store;
    this.#outerRules = inheritedRules(store.workspace, store.gitSearch);
  }

  /** Records the state before a command. Returns the new files that could not be stored. */
  async begin(turn: Turn): Promise<Change[]> {
    this.#store.history.requireBelowSizeLimit(turn);
    const phase = turn === this.#lastTurn ? 'between' : 'before';
    this.#lastTurn = turn;
    // If another call is running, the changes so far belong to that call.
    const found = this.#pending ? await this.#recordChanges(this.#pending.turn) : await this.#refreshMirror(phase);
    this.#markPending(turn);
    this.#calls++;
    return found;
  }

  async end(turn: Turn): Promise<Change[]> {
    this.#calls--;
    const changes = await this.#recordChanges(turn);
    if (this.#calls > 0) this.#markPending(turn);
    return changes;
  }

  /** Whether the last walk ignored the path or a folder above it. */
  ignores(path: string): boolean {
    let node = this.#mirror?.root;
    let place = this.#store.workspace;
    for (const name of this.#store.relative(path).split('/')) {
      place = withTrailingSlash(place) + name;
      node = node?.folder?.children.get(place);
      if (node && isIgnored(node)) return true;
    }
    return false;
  }

  /**
   * Records the changes since a command was interrupted. They may include the user's later work, so they have no
   * `after` state.
   */
  async recover(): Promise<void> {
    for (const mirror of Mirror.claimInterrupted(this.#store)) {
      try {
        const pending = mirror.readPending();
        const { changes = [], git = [] } = pending ? await this.#compare(mirror, pending) : {};
        // A ref that has moved may hold the user's later commits, so only damage is recorded.
        const damage = git.filter(({ isDamage }) => isDamage);
        if (pending && changes.length + damage.length > 0) {
          const entry = this.#store.history.create({ kind: 'turn', ...pending.turn, restOfTurn: pending.entry });
          entry.append(changes.map(({ path, before }) => ({ path, before })));
          entry.appendGit(damage);
        }
        mirror.clearPending();
      } finally {
        mirror.release();
      }
    }
  }

  /** Releases the mirror. If a command is being watched, the next process to claim the mirror recovers its changes. */
  release(): void {
    this.#statWorker.close();
    this.#mirror?.release();
    this.#mirror = undefined;
    this.#pending = undefined;
  }

  #markPending(turn: Turn): void {
    const { history } = this.#store;
    const pending = { turn, entry: history.openEntryOf(turn)?.id, mark: history.mark(), since: Date.now() };
    this.#mirror?.setPending(pending);
    this.#pending = pending;
  }

  /** Updates the mirror with the changes since the last command, without adding them to the history. */
  async #refreshMirror(phase: WalkPhase): Promise<Change[]> {
    const ignoreFile = (): string => readIgnoreFile(`${this.#store.prefix}.gitignore`);
    if (this.#refusal && this.#refusal.ignoreFile === ignoreFile()) throw this.#refusal.error;
    if (this.#needsRebuild) this.#mirror?.discard();
    if (!this.#mirror?.exists()) this.release();
    this.#mirror ??= Mirror.claim(this.#store);
    const mirror = this.#mirror;
    try {
      const result = await this.#update(mirror, phase);
      mirror.git.refresh(result.repositories);
      mirror.save(result.updates);
      this.#needsRebuild = mirror.needsRebuild(result.smallBytes + result.largeBytes);
      return result.updates
        .filter(({ old, node, file }) => file && !old && node.state.kind === 'unrecorded')
        .map(({ path, node }) => ({ path: this.#store.relative(path), before: node.state }));
    } catch (error) {
      if (error instanceof TooLargeError) this.#refusal = { error, ignoreFile: ignoreFile() };
      mirror.discard();
      this.release();
      throw error;
    }
  }

  async #recordChanges(turn: Turn): Promise<Change[]> {
    const [mirror, pending] = [this.#mirror, this.#pending];
    try {
      if (!mirror?.exists() || !pending) throw new Error('The checkpoint from before the command has been deleted.');
      const { changes, git, updates } = await this.#compare(mirror, pending);
      if (changes.length > 0) this.#store.history.entryFor(turn).append(changes);
      if (git.length > 0) this.#store.history.entryFor(turn).appendGit(git);
      // The stored mirror had to keep the state from before the command until the history was written.
      mirror.clearPending();
      this.#pending = undefined;
      mirror.save(updates);
      return changes;
    } catch (error) {
      this.release();
      throw error;
    }
  }

  async #update(mirror: Mirror, phase: WalkPhase): Promise<WalkResult> {
    const result = await new Walk(this.#store, this.#statWorker, phase).run(mirror.root, this.#outerRules());
    if (phase !== 'after') requireWithinLimits(this.#store, result);
    await readFiles(this.#store, mirror.pack, result);
    if (mirror === this.#mirror) await this.#statWorker.prepare(mirror.root, result.entries, result.updates.length);
    return result;
  }

  /** Finds a command's changes, except those that file tools, other agents or undos recorded in the meantime. */
  async #compare(
    mirror: Mirror,
    { mark, since }: PendingCommand,
  ): Promise<{ changes: Change[]; git: GitChange[]; updates: NodeUpdate[] }> {
    const result = await this.#update(mirror, 'after');
    const found = changesIn(this.#store, result.updates, since);
    const claimed = mergeByPath(found.length > 0 ? this.#store.history.changesSince(mark) : []);
    const changes = found.flatMap((change) => {
      const theirs = claimed.get(change.path)?.[0];
      if (!theirs || !change.after || !isSameState(theirs.before, change.before)) return [change];
      return theirs.after && !isSameState(theirs.after, change.after) ? [{ ...change, before: theirs.after }] : [];
    });
    return { changes, git: mirror.git.compare(result.repositories), updates: result.updates };
  }
}
