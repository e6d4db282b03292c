import { closeSync, existsSync, openSync } from 'node:fs';
import { appendJsonLines, codeOf } from '@helve/system';
import type { Change } from '../change.ts';
import type { GitChange } from '../git/change.ts';
import { DAY_MS, inMegabytes } from '../limits.ts';
import type { CheckpointLimits } from '../types.ts';
import { listOrEmpty, modifiedAt, readRecords, sizeOf } from './disk.ts';
import { type EntryHeader, HistoryEntry, logOf, packOf, removeEntry, reversedIds, type Turn } from './entry.ts';
import { PRIVATE_FILE } from './pack.ts';
import { Timeline } from './timeline.ts';

/** The sizes of the newest entries' logs at one moment, as [id, bytes]. */
export type HistoryPosition = [number, number][];

export interface Changes {
  changes: Change[];
  git: GitChange[];
}

/** The most turns that are expected to be in progress at once in one workspace. */
const MAX_OPEN_ENTRIES = 8;
/** An entry with this many newer ones is read only once, so that a turn's cost does not grow with the history. */
const SETTLED_AFTER = 32;
const MAX_LABEL_LENGTH = 200;
const PRUNED = 'pruned.jsonl';

/**
 * A workspace's turns, undos and redos, as numbered entries. An undo reverses a turn, and a redo reverses an undo in
 * the same way. Each entry has only one writer, so processes can share a history without locks.
 */
export class History {
  readonly #folder: string;
  readonly #limits: CheckpointLimits;
  readonly #ofTurn = new WeakMap<Turn, HistoryEntry>();
  readonly #settledHeaders = new Map<number, EntryHeader | undefined>();
  readonly #settledSizes = new Map<number, { bytes: number; modified: number }>();
  #knownIds: number[] = [];

  constructor(folder: string, limits: CheckpointLimits) {
    this.#folder = folder;
    this.#limits = limits;
  }

  create(header: Omit<EntryHeader, 'time'>): HistoryEntry {
    const whole = { ...header, label: header.label.slice(0, MAX_LABEL_LENGTH).toWellFormed(), time: Date.now() };
    for (let id = (this.#ids()[0] ?? 0) + 1; ; id++) {
      try {
        closeSync(openSync(logOf(this.#folder, id), 'wx', PRIVATE_FILE));
      } catch (error) {
        if (codeOf(error) === 'EEXIST') continue;
        throw error;
      }
      const entry = new HistoryEntry(this.#folder, id, whole);
      appendJsonLines(entry.log, [whole]);
      return entry;
    }
  }

  /** The entry that the turn is writing to. If it has been undone or pruned, the turn needs a new one. */
  openEntryOf(turn: Turn): HistoryEntry | undefined {
    const entry = this.#ofTurn.get(turn);
    if (!entry || !existsSync(entry.log)) return undefined;
    if (!existsSync(logOf(this.#folder, entry.id + 1))) return entry;
    const later = this.#load((id) => id > entry.id);
    return later.some(({ header }) => reversedIds(header).includes(entry.id)) ? undefined : entry;
  }

  entryFor(turn: Turn): HistoryEntry {
    let entry = this.openEntryOf(turn);
    if (!entry) {
      this.prune();
      entry = this.create({ kind: 'turn', ...turn });
      this.#ofTurn.set(turn, entry);
    }
    return entry;
  }

  requireBelowSizeLimit(turn: Turn): void {
    const { historyBytes } = this.#limits;
    if ((this.openEntryOf(turn)?.bytes ?? 0) <= historyBytes) return;
    throw new Error(`This turn's changes already take more than ${inMegabytes(historyBytes)}. Start a new turn.`);
  }

  timeline(): Timeline {
    return new Timeline(this.#load());
  }

  /** An earlier attempt to reverse the same entries that did not finish. */
  unfinishedReversalOf(ids: readonly number[]): HistoryEntry | undefined {
    return this.#load((id) => id > (ids[0] ?? Infinity)).find(
      (entry) => reversedIds(entry.header).join() === ids.join() && !entry.isDone(),
    );
  }

  /** The turns whose entries have been deleted. */
  prunedTurns(): Pick<EntryHeader, 'conversation' | 'time'>[] {
    return [...readRecords<EntryHeader>(`${this.#folder}/${PRUNED}`)];
  }

  /** The entries created after `time`, oldest first. */
  since(time: number): HistoryEntry[] {
    const earlier = this.#ids().find((id) => (this.#headerOf(id)?.time ?? Infinity) <= time) ?? 0;
    return this.#load((id) => id > earlier).reverse();
  }

  mark(): HistoryPosition {
    return this.#ids()
      .slice(0, MAX_OPEN_ENTRIES)
      .map((id) => [id, sizeOf(logOf(this.#folder, id))]);
  }

  /** The changes that any process has recorded since that position. */
  changesSince(mark: HistoryPosition): Changes {
    const sizes = new Map(mark);
    const newest = mark[0]?.[0] ?? 0;
    const hasGrown = (id: number): boolean => sizes.has(id) && sizes.get(id) !== sizeOf(logOf(this.#folder, id));
    const entries = this.#load((id) => id > newest || hasGrown(id)).reverse();
    return {
      changes: entries.flatMap((entry) => entry.changes(sizes.get(entry.id))),
      git: entries.flatMap((entry) => entry.gitChanges(sizes.get(entry.id))),
    };
  }

  /** Like `changesSince`, for a history whose position was not marked. */
  changesAfter(since: number): Changes {
    const entries = this.#writtenSince(since);
    const isLater = ({ time = 0 }: Change): boolean => time >= since;
    return {
      changes: entries.flatMap((entry) => entry.changes()).filter(isLater),
      git: entries.flatMap((entry) => entry.gitChanges()).filter(isLater),
    };
  }

  /** Deletes the oldest entries first, so that an undone turn never outlives its undo. The newest is always kept. */
  prune(): void {
    const { historyEntries, historyBytes, days } = this.#limits;
    const ids = this.#ids();
    let bytes = 0;
    const firstStale = ids.findIndex((id, index) => {
      const size = this.#readOnceSettled(this.#settledSizes, id, (log) => ({
        bytes: sizeOf(log) + sizeOf(packOf(this.#folder, id)),
        modified: modifiedAt(log),
      }));
      bytes += size.bytes;
      const isOld = size.modified < Date.now() - days * DAY_MS;
      return index > 0 && (index >= historyEntries || bytes > historyBytes || isOld);
    });
    if (firstStale <= 0) return;
    const stale = ids.slice(firstStale).reverse();
    const turns = this.#load((id) => stale.includes(id)).filter(
      ({ header }) => header.kind === 'turn' && header.conversation,
    );
    const records = turns.map(({ header: { conversation, time } }) => ({ conversation, time }));
    if (records.length > 0) appendJsonLines(`${this.#folder}/${PRUNED}`, records);
    for (const id of stale) removeEntry(this.#folder, id);
  }

  /** Oldest first. Some file systems round modification times down by up to two seconds. */
  #writtenSince(time: number): HistoryEntry[] {
    return this.#load((id) => modifiedAt(logOf(this.#folder, id)) > time - 2000).reverse();
  }

  /** Newest first. Entries are added at one end and deleted at the other, so the folder is rarely listed again. */
  #ids(): number[] {
    const exists = (id: number | undefined): boolean => id !== undefined && existsSync(logOf(this.#folder, id));
    let ids = this.#knownIds;
    if (exists(ids[0])) {
      for (let id = (ids[0] ?? 0) + 1; exists(id); id++) ids = [id, ...ids];
      ids = ids.slice(0, ids.findLastIndex(exists) + 1);
    } else {
      const logs = listOrEmpty(this.#folder).filter((name) => /^\d+\.jsonl$/.test(name));
      ids = logs.map((name) => Number.parseInt(name, 10)).sort((a, b) => b - a);
      this.#settledHeaders.clear();
      this.#settledSizes.clear();
    }
    this.#knownIds = ids;
    return ids;
  }

  #headerOf(id: number): EntryHeader | undefined {
    return this.#readOnceSettled(this.#settledHeaders, id, (log) => {
      const [header] = readRecords<EntryHeader>(log);
      return header;
    });
  }

  #readOnceSettled<Value>(cache: Map<number, Value>, id: number, read: (log: string) => Value): Value {
    const value = cache.get(id) ?? read(logOf(this.#folder, id));
    if (id <= (this.#knownIds[0] ?? 0) - SETTLED_AFTER) cache.set(id, value);
    return value;
  }

  #load(isWanted: (id: number) => boolean = () => true): HistoryEntry[] {
    return this.#ids()
      .filter(isWanted)
      .flatMap((id) => {
        const header = this.#headerOf(id);
        return header?.kind ? [new HistoryEntry(this.#folder, id, header)] : [];
      });
  }
}
