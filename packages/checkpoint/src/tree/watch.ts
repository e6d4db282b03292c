import { type Change, runsByPath } from '../change.ts';
import { withSlash } from '../names.ts';
import { isSame } from '../state.ts';
import type { Turn } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import { Mirror, type Pending } from './mirror.ts';
import { isIgnored } from './node.ts';
import { smallText } from './repository.ts';
import { type Rules, rulesAround } from './rules.ts';
import { changesIn, readFiles, requireWithinLimits, TooLargeError } from './scan.ts';
import { Scout } from './scout.ts';
import type { Survey, Update } from './survey.ts';
import { type Moment, Walk } from './walk.ts';

/** Finds what commands change, by comparing the workspace with a mirror before and after each. */
export class TreeWatch {
  readonly #store: Store;
  readonly #outerRules: () => Rules;
  readonly #scout = new Scout();
  #mirror: Mirror | undefined;
  #pending: Pending | undefined;
  #lastTurn: Turn | undefined;
  /** How many calls are being watched. */
  #calls = 0;
  #isWasteful = false;
  /** Stands until the workspace's .gitignore changes. */
  #refusal: { error: TooLargeError; ignoreFile: string } | undefined;

  constructor(store: Store) {
    this.#store = store;
    this.#outerRules = rulesAround(store.workspace, store.gitSearch);
  }

  /** Gives the files that it met for the first time and could not keep. */
  async begin(turn: Turn): Promise<Change[]> {
    this.#store.history.requireRoom(turn);
    const moment = turn === this.#lastTurn ? 'between' : 'before';
    this.#lastTurn = turn;
    // While another call runs, what has changed is its work.
    const found = this.#pending ? await this.#collect(this.#pending.turn) : await this.#catchUp(moment);
    this.#expect(turn);
    this.#calls++;
    return found;
  }

  async end(turn: Turn): Promise<Change[]> {
    this.#calls--;
    const changes = await this.#collect(turn);
    if (this.#calls > 0) this.#expect(turn);
    return changes;
  }

  /** Whether the last walk passed the path by, or a folder above it. */
  ignores(path: string): boolean {
    let node = this.#mirror?.root;
    let place = this.#store.workspace;
    for (const name of this.#store.relative(path).split('/')) {
      place = withSlash(place) + name;
      node = node?.folder?.children.get(place);
      if (node && isIgnored(node)) return true;
    }
    return false;
  }

  /** Files what changed since a command was cut short. It cannot be told from later work, so no `after` is given. */
  async recover(): Promise<void> {
    for (const mirror of Mirror.takeInterrupted(this.#store)) {
      try {
        const pending = mirror.readPending();
        const changes = pending ? (await this.#compare(mirror, pending)).changes : [];
        if (pending && changes.length > 0) {
          const entry = this.#store.history.create({ kind: 'turn', ...pending.turn, restOfTurn: pending.entry });
          entry.append(changes.map(({ path, before }) => ({ path, before })));
        }
        mirror.clearPending();
      } finally {
        mirror.release();
      }
    }
  }

  /** Lets go of the mirror. If a command is being watched, whoever takes it next recovers that. */
  release(): void {
    this.#scout.close();
    this.#mirror?.release();
    this.#mirror = undefined;
    this.#pending = undefined;
  }

  #expect(turn: Turn): void {
    const { history } = this.#store;
    const pending = { turn, entry: history.openEntryOf(turn)?.id, mark: history.mark(), since: Date.now() };
    this.#mirror?.setPending(pending);
    this.#pending = pending;
  }

  /** Takes in, without recording it, what changed since the last command. */
  async #catchUp(moment: Moment): Promise<Change[]> {
    const ignoreFile = (): string => smallText(`${this.#store.prefix}.gitignore`);
    if (this.#refusal && this.#refusal.ignoreFile === ignoreFile()) throw this.#refusal.error;
    if (this.#isWasteful) this.#mirror?.discard();
    if (!this.#mirror?.exists()) this.release();
    this.#mirror ??= Mirror.take(this.#store);
    const mirror = this.#mirror;
    try {
      const survey = await this.#update(mirror, moment);
      mirror.save(survey.updates);
      this.#isWasteful = mirror.isWasteful(survey.smallBytes + survey.largeBytes);
      return survey.updates
        .filter(({ old, node, file }) => file && !old && node.state.kind === 'unrecorded')
        .map(({ path, node }) => ({ path: this.#store.relative(path), before: node.state }));
    } catch (error) {
      if (error instanceof TooLargeError) this.#refusal = { error, ignoreFile: ignoreFile() };
      mirror.discard();
      this.release();
      throw error;
    }
  }

  async #collect(turn: Turn): Promise<Change[]> {
    const [mirror, pending] = [this.#mirror, this.#pending];
    try {
      if (!mirror?.exists() || !pending) throw new Error('The record of the state before it is gone.');
      const { changes, updates } = await this.#compare(mirror, pending);
      if (changes.length > 0) this.#store.history.entryFor(turn).append(changes);
      // Until now, the mirror on disk had to stay as it was before the command.
      mirror.clearPending();
      this.#pending = undefined;
      mirror.save(updates);
      return changes;
    } catch (error) {
      this.release();
      throw error;
    }
  }

  async #update(mirror: Mirror, moment: Moment): Promise<Survey> {
    const survey = await new Walk(this.#store, this.#scout, moment).run(mirror.root, this.#outerRules());
    if (moment !== 'after') requireWithinLimits(this.#store, survey);
    await readFiles(this.#store, mirror.pack, survey);
    if (mirror === this.#mirror) await this.#scout.prepare(mirror.root, survey.entries, survey.updates.length);
    return survey;
  }

  /** Leaves out what file tools, other agents and undos have meanwhile recorded as theirs. */
  async #compare(mirror: Mirror, { mark, since }: Pending): Promise<{ changes: Change[]; updates: Update[] }> {
    const survey = await this.#update(mirror, 'after');
    const found = changesIn(this.#store, survey.updates, since);
    const claimed = runsByPath(found.length > 0 ? this.#store.history.changesSince(mark) : []);
    const changes = found.flatMap((change) => {
      const theirs = claimed.get(change.path)?.[0];
      if (!theirs || !change.after || !isSame(theirs.before, change.before)) return [change];
      return theirs.after && !isSame(theirs.after, change.after) ? [{ ...change, before: theirs.after }] : [];
    });
    return { changes, updates: survey.updates };
  }
}
