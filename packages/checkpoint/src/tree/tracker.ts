import type { Change } from '../change.ts';
import type { GitChange } from '../git/change.ts';
import { parentOf } from '../paths.ts';
import { isUnrecorded } from '../state.ts';
import type { Turn } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import type { Coverage } from '../types.ts';
import { annotate } from './annotate.ts';
import { attributeChanges, type BackgroundCommand } from './background.ts';
import { readIgnoreFile } from './ignore-file.ts';
import { type IgnoreRules, inheritedRules } from './ignore-rules.ts';
import { Mirror, newRoots, type PendingCommand } from './mirror.ts';
import type { TreeNode } from './node.ts';
import { withoutOthers } from './other-agents.ts';
import { changesIn, filesToRead, readFiles, requireWithinLimits, TooLargeError } from './scan.ts';
import { StatWorker } from './stat-worker.ts';
import { Walk, type WalkPhase } from './walk.ts';
import type { NodeUpdate, WalkResult } from './walk-result.ts';

/** While no call was running, a ref that has moved may hold the user's commits, so only damage is recorded. */
const damageIn = (git: readonly GitChange[]): GitChange[] => git.filter(({ isDamage }) => isDamage);

const namesGit = (commands: readonly (string | undefined)[]): boolean => /\bgit/i.test(commands.join(' '));

/** Finds what commands change, by comparing the workspace with a mirror before and after each. */
export class TreeTracker {
  readonly #store: Store;
  readonly #outerRules = new Map<string, () => IgnoreRules>();
  /** The commands that have outlived their calls and are still running. */
  readonly background = new Set<BackgroundCommand>();
  readonly #statWorker = new StatWorker();
  #mirror: Mirror | undefined;
  #pending: PendingCommand | undefined;
  #unsaved: string[] = [];
  /** The commands of the calls that are being watched. A command is undefined if its text is not known. */
  readonly #commands: (string | undefined)[] = [];
  #needsRebuild = false;
  /** Cached until the workspace's .gitignore changes. */
  #refusal: { error: TooLargeError; ignoreFile: string } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Records the state before a command. Returns the new files that could not be stored. */
  async begin(turn: Turn, command: string | undefined): Promise<Change[]> {
    this.#store.history.requireBelowSizeLimit(turn);
    await this.recordBackground();
    // If another call is running, the changes so far belong to that call.
    const found = this.#pending ? await this.#recordChanges(this.#pending.turn) : await this.#refreshMirror();
    this.#markPending(turn, { namesGit: namesGit([...this.#commands, command]) });
    this.#commands.push(command);
    return found;
  }

  async end(turn: Turn, command: string | undefined, wereUnsavedReadOnly: boolean): Promise<Change[]> {
    const changes = await this.#recordChanges(turn, wereUnsavedReadOnly ? [] : this.#unsaved).finally(() => {
      this.#commands.splice(this.#commands.indexOf(command), 1);
    });
    if (this.#commands.length > 0) this.#markPending(turn, { namesGit: namesGit(this.#commands) });
    else this.watchBackground();
    return changes;
  }

  /** Between calls, keeps the mirror as the state to compare with, if any background command is running. */
  watchBackground(): void {
    const background = [...this.background];
    const turn = background.at(-1)?.turn;
    if (turn && this.#commands.length === 0 && this.#mirror) this.#markPending(turn, { background });
  }

  /** Records what changed since `watchBackground`, and stops watching. */
  async recordBackground(): Promise<void> {
    if (this.#pending?.background) await this.#recordChanges(this.#pending.turn);
  }

  /** Saves the tree now, unless it is being watched, so that a change of the rules cannot make its paths disposable. */
  async refresh(): Promise<void> {
    if (!this.#pending) await this.#refreshMirror();
  }

  /** The paths that the last walk could not save, although they are not disposable. */
  unsaved(): string[] {
    return [...this.#unsaved, ...(this.#mirror?.git.unsaved() ?? [])];
  }

  /** Classifies the paths as a first checkpoint would, and stores nothing. */
  async survey(): Promise<Coverage> {
    const store = this.#store;
    const result = await this.#walk(newRoots(store.roots), 'before');
    requireWithinLimits(store, result);
    const saved = new Set(filesToRead(store, result).map(({ path }) => path));
    const disposable = result.updates.filter(({ node }) => isUnrecorded(node.state, 'disposable'));
    return {
      disposable: disposable.map(({ path }) => store.relative(path)).sort(),
      unsaved: result
        .unsavedPaths()
        .flatMap((path) => (saved.has(path) ? [] : store.relative(path)))
        .sort(),
    };
  }

  /** Whether the last walk skipped the path or a folder above it. */
  skips(path: string): boolean {
    const nodeAt = (place: string): TreeNode | undefined =>
      this.#mirror?.roots.get(place) ??
      (place === '/' ? undefined : nodeAt(parentOf(place))?.folder?.children.get(place));
    for (let place = path; this.#store.covers(place); place = parentOf(place)) {
      const node = nodeAt(place);
      if (node) return node.state.kind === 'unrecorded';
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
        const damage = damageIn(git);
        if (pending?.background) {
          this.#appendBackground(changes, git, pending);
        } else if (pending && changes.length + damage.length > 0) {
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

  #markPending(turn: Turn, running: Pick<PendingCommand, 'background' | 'namesGit'>): void {
    const { history, roots } = this.#store;
    const pending = {
      turn,
      entry: history.openEntryOf(turn)?.id,
      mark: history.mark(),
      since: Date.now(),
      roots,
      ...running,
    };
    this.#mirror?.setPending(pending);
    this.#pending = pending;
  }

  /** Updates the mirror with the changes since the last command, without adding them to the history. */
  async #refreshMirror(): Promise<Change[]> {
    const ignoreFile = (): string => readIgnoreFile(`${this.#store.prefix}.gitignore`);
    if (this.#refusal && this.#refusal.ignoreFile === ignoreFile()) throw this.#refusal.error;
    if (this.#needsRebuild) this.#mirror?.rebuild();
    if (!this.#mirror?.exists()) this.release();
    this.#mirror ??= Mirror.claim(this.#store);
    const mirror = this.#mirror;
    try {
      const result = await this.#update(mirror, 'before');
      mirror.git.refresh(result.repositories);
      mirror.save(result.updates);
      this.#needsRebuild = mirror.needsRebuild(result.bytes.small + result.bytes.large + result.bytes.ignored);
      return result.updates
        .filter(({ old, node }) => !old && node.state.kind === 'unrecorded')
        .map(({ path, node }) => ({ path: this.#store.relative(path), before: node.state }));
    } catch (error) {
      if (error instanceof TooLargeError) this.#refusal = { error, ignoreFile: ignoreFile() };
      mirror.discard();
      this.release();
      throw error;
    }
  }

  async #recordChanges(turn: Turn, writableUnsaved = this.#unsaved): Promise<Change[]> {
    const [mirror, pending] = [this.#mirror, this.#pending];
    try {
      if (!mirror?.exists() || !pending) throw new Error('The checkpoint from before the command has been deleted.');
      const { changes, git, updates } = await this.#compare(mirror, pending);
      if (pending.background) {
        this.#appendBackground(changes, git, pending);
      } else {
        if (changes.length > 0) {
          const text = this.#commands.includes(undefined) ? undefined : this.#commands.join('\n');
          const command = { text, since: pending.since, writableUnsaved };
          const annotated = await annotate(this.#store, mirror.roots, { changes, git }, command);
          this.#store.history.entryFor(turn).append(annotated);
        }
        if (git.length > 0) this.#store.history.entryFor(turn).appendGit(git);
      }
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

  #appendBackground(changes: readonly Change[], git: readonly GitChange[], pending: PendingCommand): void {
    const { history } = this.#store;
    const damage = damageIn(git);
    if (damage.length > 0) history.entryFor(pending.turn).appendGit(damage);
    for (const [turn, own] of attributeChanges(changes, pending.background ?? [])) {
      if (own.length === 0) continue;
      const entry = history.entryFor(turn);
      // A server rewrites its database and logs all the time, and a copy for each call would crowd out the history.
      const known = new Set(entry.changes().flatMap(({ path, isUncertain }) => (isUncertain ? path : [])));
      entry.append(own.filter(({ path, isIgnored }) => !(isIgnored && known.has(path))));
    }
  }

  #walk(nodes: ReadonlyMap<string, TreeNode>, phase: WalkPhase): Promise<WalkResult> {
    const roots = [...nodes].map(([path, node]) => {
      const outerRules = this.#outerRules.get(path) ?? inheritedRules(path, this.#store.gitSearch);
      this.#outerRules.set(path, outerRules);
      return { path, node, outer: outerRules() };
    });
    return new Walk(this.#store, this.#statWorker, phase).run(roots);
  }

  async #update(mirror: Mirror, phase: WalkPhase): Promise<WalkResult> {
    const result = await this.#walk(mirror.roots, phase);
    if (phase === 'before') requireWithinLimits(this.#store, result);
    await readFiles(this.#store, mirror.pack, result);
    if (mirror !== this.#mirror) return result;
    this.#unsaved = result.unsavedPaths();
    await this.#statWorker.prepare([...mirror.roots.values()], result.entries, result.updates.length);
    return result;
  }

  /** Finds a command's changes, except those that file tools, other agents or undos recorded in the meantime. */
  async #compare(
    mirror: Mirror,
    pending: PendingCommand,
  ): Promise<{ changes: Change[]; git: GitChange[]; updates: NodeUpdate[] }> {
    const result = await this.#update(mirror, 'after');
    const changes = changesIn(this.#store, result.updates, pending.since);
    const git = mirror.git.compare(result.repositories);
    return { ...withoutOthers(this.#store, mirror.folder, pending, { changes, git }), updates: result.updates };
  }
}
