import { type Change, isEffective } from '../change.ts';
import type { Author } from '../types.ts';
import { type Direction, type EntryHeader, type HistoryEntry, reversedIds } from './entry.ts';

/** Without an author, every entry matches. */
export const isBy = (
  author: Author | undefined,
  { conversation, time }: Pick<EntryHeader, 'conversation' | 'time'>,
): boolean =>
  !author ||
  conversation === author.conversation ||
  !!author.ancestors?.some((ancestor) => conversation === ancestor.conversation && time < ancestor.before);

/** A revert takes back one hunk or file, and reverses no entry. */
export const isRevert = (header: EntryHeader): boolean => header.kind === 'undo' && header.reverses === undefined;

/**
 * The finished entries of a history at one moment, and which of them are in effect. An entry is in effect unless an
 * entry that reverses it is.
 */
export class Timeline {
  /** Newest first. */
  readonly #entries: readonly HistoryEntry[];
  readonly #reversals = new Map<number, HistoryEntry[]>();
  readonly #paths = new Map<HistoryEntry, Set<string>>();

  constructor(entries: readonly HistoryEntry[]) {
    this.#entries = entries.filter((entry) => entry.header.kind === 'turn' || entry.isDone());
    for (const entry of this.#entries) {
      for (const id of reversedIds(entry.header)) this.#reversals.set(id, [...(this.#reversals.get(id) ?? []), entry]);
    }
  }

  /** The author's turns that have not been undone, oldest first. */
  turns(author?: Author): HistoryEntry[] {
    return this.#entries
      .filter((entry) => entry.header.kind === 'turn' && isBy(author, entry.header) && this.#isInEffect(entry))
      .reverse();
  }

  /**
   * What the author's turns changed, oldest first, without what has been undone. A path that an undo left is still
   * included. With `reverts`, reverted hunks are included as further changes.
   */
  changesBy(author: Author, { reverts = false } = {}): Change[] {
    return this.#entries
      .filter(({ header }) => isBy(author, header) && (header.kind === 'turn' || (reverts && isRevert(header))))
      .reverse()
      .flatMap((entry) => this.remainingChanges(entry))
      .sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
  }

  remainingChanges(entry: HistoryEntry): Change[] {
    return entry.changes().filter(({ path }) => this.#isInEffect(entry, path));
  }

  /**
   * The entries that an undo, or a redo, could reverse, with the next one first. A redo comes before the turns that it
   * brought back, because only the redo has saved the work that it overwrote.
   */
  #reversible(direction: Direction, author?: Author): HistoryEntry[] {
    const found = this.#entries.filter((entry) => {
      const { id, header } = entry;
      if (!isBy(author, header) || (header.kind === 'undo') !== (direction === 'redo')) return false;
      if (header.kind === 'turn') return this.#isInEffect(entry);
      if (this.#reversals.has(id)) return false;
      return header.kind === 'undo' || this.#turnsBehind(entry).every((turn) => this.#isInEffect(turn));
    });
    if (author || direction === 'redo') return found;
    // The turns of several conversations overlap, so the order in which they started says little.
    const times = new Map(found.map((entry) => [entry, changedAt(entry)]));
    return found.sort((a, b) => (times.get(b) ?? 0) - (times.get(a) ?? 0));
  }

  /** The entry that an undo, or a redo, would reverse. */
  next(direction: Direction, author?: Author): HistoryEntry | undefined {
    return this.#reversible(direction, author).find((entry) => entry.hasEffect());
  }

  /** The entries that this one reverses, oldest first. */
  reversedBy({ header }: HistoryEntry): HistoryEntry[] {
    const ids = reversedIds(header);
    return this.#entries.filter(({ id }) => ids.includes(id)).reverse();
  }

  /** The turns at the start of a chain of undos and redos. */
  #turnsBehind(entry: HistoryEntry): HistoryEntry[] {
    return entry.header.kind === 'turn' ? [entry] : this.reversedBy(entry).flatMap((each) => this.#turnsBehind(each));
  }

  #isInEffect(entry: HistoryEntry, path?: string): boolean {
    return !this.#reversals
      .get(entry.id)
      ?.some((reversal) => (!path || this.#pathsOf(reversal).has(path)) && this.#isInEffect(reversal, path));
  }

  #pathsOf(entry: HistoryEntry): Set<string> {
    const paths = this.#paths.get(entry) ?? new Set(entry.changes().map(({ path }) => path));
    this.#paths.set(entry, paths);
    return paths;
  }
}

/** When the entry last changed something for certain. Format 1 has only the time at which it started. */
export const changedAt = (entry: HistoryEntry): number =>
  [...entry.changes().filter((change) => isEffective(change) && !change.isUncertain), ...entry.gitChanges()].reduce(
    (latest, { time = 0 }) => Math.max(latest, time),
    entry.header.time,
  );
