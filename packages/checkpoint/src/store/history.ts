import { closeSync, existsSync, openSync } from 'node:fs';
import { codeOf } from '@helve/system';
import type { Change } from '../change.ts';
import { DAY_MS, inMegabytes } from '../limits.ts';
import type { CheckpointLimits } from '../types.ts';
import { appendLines, listing, modifiedAt, readLines, sizeOf } from './disk.ts';
import { type Direction, Entry, type Header, logOf, packOf, removeEntry, type Turn } from './entry.ts';
import { PRIVATE_FILE } from './pack.ts';

/** How long the newest entries' logs were at some moment, as [id, bytes]. */
export type Mark = [number, number][];

/** More agents than this are not expected to be in mid-turn in one workspace. */
const MARKED_ENTRIES = 8;
const MAX_LABEL_LENGTH = 200;

/**
 * A workspace's turns, undos and redos, numbered in order. An undo is an entry like a turn, and a redo reverses it
 * just as it reversed the turn. Each entry has one writer, so processes share a history without locks.
 */
export class History {
  readonly #folder: string;
  readonly #limits: CheckpointLimits;
  readonly #ofTurn = new WeakMap<Turn, Entry>();

  constructor(folder: string, limits: CheckpointLimits) {
    this.#folder = folder;
    this.#limits = limits;
  }

  create(header: Omit<Header, 'time'>): Entry {
    const whole = { ...header, label: header.label.slice(0, MAX_LABEL_LENGTH).toWellFormed(), time: Date.now() };
    for (let id = (this.#ids()[0] ?? 0) + 1; ; id++) {
      try {
        closeSync(openSync(logOf(this.#folder, id), 'wx', PRIVATE_FILE));
      } catch (error) {
        if (codeOf(error) === 'EEXIST') continue;
        throw error;
      }
      const entry = new Entry(this.#folder, id, whole);
      appendLines(entry.log, [whole], (line) => line);
      return entry;
    }
  }

  /** The turn's entry so far. Once that is undone or pruned, the turn goes on in a new one. */
  openEntryOf(turn: Turn): Entry | undefined {
    const entry = this.#ofTurn.get(turn);
    if (!entry || !existsSync(entry.log)) return undefined;
    if (!existsSync(logOf(this.#folder, entry.id + 1))) return entry;
    return this.#load((id) => id > entry.id).some(({ header }) => header.reverses === entry.id) ? undefined : entry;
  }

  entryFor(turn: Turn): Entry {
    let entry = this.openEntryOf(turn);
    if (!entry) {
      this.prune();
      entry = this.create({ kind: 'turn', ...turn });
      this.#ofTurn.set(turn, entry);
    }
    return entry;
  }

  requireRoom(turn: Turn): void {
    const { historyBytes } = this.#limits;
    if ((this.openEntryOf(turn)?.bytes ?? 0) <= historyBytes) return;
    throw new Error(`This turn's changes already take more than ${inMegabytes(historyBytes)}. Start a new turn.`);
  }

  /** The entries that an undo, or a redo, could reverse. Newest first. */
  reversible(direction: Direction): Entry[] {
    const finished = this.#load().filter((entry) => entry.header.kind === 'turn' || entry.isDone());
    const reversed = new Set(finished.map(({ header }) => header.reverses));
    return finished.filter(
      ({ id, header }) => !reversed.has(id) && (header.kind === 'undo') === (direction === 'redo'),
    );
  }

  /** An earlier try at reversing the entry, which stopped part way. */
  unfinishedReversalOf(entry: Entry): Entry | undefined {
    return this.#load((id) => id > entry.id).find(({ header }) => header.reverses === entry.id);
  }

  /** Oldest first. */
  since(time: number): Entry[] {
    // A file's time may trail the clock by as much as the file system rounds it.
    const recent = this.#load((id) => modifiedAt(logOf(this.#folder, id)) > time - 2000);
    return recent.filter(({ header }) => header.time > time).reverse();
  }

  mark(): Mark {
    return this.#ids()
      .slice(0, MARKED_ENTRIES)
      .map((id) => [id, sizeOf(logOf(this.#folder, id))]);
  }

  /** What any process has recorded since the mark. */
  changesSince(mark: Mark): Change[] {
    const sizes = new Map(mark);
    const newest = mark[0]?.[0] ?? 0;
    const hasGrown = (id: number): boolean => sizes.has(id) && sizes.get(id) !== sizeOf(logOf(this.#folder, id));
    return this.#load((id) => id > newest || hasGrown(id))
      .reverse()
      .flatMap((entry) => entry.changes(sizes.get(entry.id)));
  }

  /** The oldest go first, so no entry outlives the one that reversed it. The newest always stays. */
  prune(): void {
    const { historyEntries, historyBytes, days } = this.#limits;
    const ids = this.#ids();
    let bytes = 0;
    const firstStale = ids.findIndex((id, index) => {
      const log = logOf(this.#folder, id);
      bytes += sizeOf(log) + sizeOf(packOf(this.#folder, id));
      const isOld = modifiedAt(log) < Date.now() - days * DAY_MS;
      return index > 0 && (index >= historyEntries || bytes > historyBytes || isOld);
    });
    if (firstStale > 0) for (const id of ids.slice(firstStale).reverse()) removeEntry(this.#folder, id);
  }

  /** Newest first. */
  #ids(): number[] {
    const logs = listing(this.#folder).filter((name) => /^\d+\.jsonl$/.test(name));
    return logs.map((name) => Number.parseInt(name, 10)).sort((a, b) => b - a);
  }

  #load(isWanted: (id: number) => boolean = () => true): Entry[] {
    return this.#ids()
      .filter(isWanted)
      .flatMap((id) => {
        const [header] = readLines<Header>(logOf(this.#folder, id));
        return header?.kind ? [new Entry(this.#folder, id, header)] : [];
      });
  }
}
