import { closeSync, fsyncSync, openSync, rmSync } from 'node:fs';
import { type Change, netChanges } from '../change.ts';
import { type State, unrecorded } from '../state.ts';
import { appendLines, readLines, sizeOf, unlessMissing } from './disk.ts';
import { type Chunks, type Content, DamagedError, Pack, readContent } from './pack.ts';

export interface Turn {
  label: string;
  conversation?: string;
  /** The id that the conversation stores with the turn's prompt. */
  turnId?: string;
}

export type Direction = 'undo' | 'redo';

export interface Header extends Turn {
  kind: 'turn' | Direction;
  time: number;
  /** For an undo or a redo: the entry that it reverses. */
  reverses?: number;
  /** For what was found after a command was cut short: the entry that holds the rest of that turn. */
  restOfTurn?: number;
}

/** A later line with the same key takes this one's place. */
export type KeyedChange = Change & { key?: number | string };

const DONE = { done: true };

type Line = KeyedChange | Header | typeof DONE;

/**
 * One turn, undo or redo: `N.jsonl` has a header and then its changes, and `N.pack` has their bytes.
 * It needs no other file, so pruning is deleting.
 */
export class Entry {
  readonly id: number;
  readonly header: Header;
  readonly log: string;
  readonly #pack: Pack;
  readonly #kept = new Map<string, Content>();
  #keys = 0;

  constructor(folder: string, id: number, header: Header) {
    this.id = id;
    this.header = header;
    this.log = logOf(folder, id);
    this.#pack = new Pack(packOf(folder, id));
  }

  get bytes(): number {
    return sizeOf(this.log) + sizeOf(this.#pack.path);
  }

  newKey(): number {
    return ++this.#keys;
  }

  keep(chunks: Chunks): Content {
    const content = this.#pack.add(chunks, (hash) => this.#kept.get(hash));
    this.#kept.set(content.hash, content);
    return content;
  }

  /** Copies in the bytes that other packs hold, and only then writes the lines that point to them. */
  append(changes: readonly KeyedChange[]): void {
    const own = this.#pack.batch(() => changes.map((change) => mapStates(change, (state) => this.#adopt(state))));
    appendLines(this.log, own, (change) => mapStates(change, withoutPack));
  }

  /** An undo or a redo counts only once this is written. */
  markDone(): void {
    appendLines(this.log, [DONE], (line) => line);
  }

  isDone(): boolean {
    const start = Math.max(0, sizeOf(this.log) - JSON.stringify(DONE).length);
    return [...readLines<Line>(this.log, start)].some((line) => 'done' in line);
  }

  /** Waits until the disk has it all. */
  sync(): void {
    for (const file of [this.#pack.path, this.log]) {
      const descriptor = unlessMissing(() => openSync(file, 'r'));
      if (descriptor === undefined) continue;
      try {
        fsyncSync(descriptor);
      } finally {
        closeSync(descriptor);
      }
    }
  }

  /** What was written from byte `start` of the log on. */
  changes(start = 0): Change[] {
    const changes = new Map<unknown, Change>();
    const withPack = (state: State): State => (state.kind === 'file' ? { ...state, pack: this.#pack.path } : state);
    for (const line of readLines<Line>(this.log, start)) {
      if ('path' in line && staysInside(line.path)) changes.set(line.key ?? line, mapStates(line, withPack));
    }
    return [...changes.values()];
  }

  /** A turn whose changes cancel out is passed over, as if it had left no entry. */
  matters(): boolean {
    return this.header.kind !== 'turn' || netChanges(this.changes()).length > 0;
  }

  #adopt(state: State): State {
    if (state.kind !== 'file' || state.pack === this.#pack.path) return state;
    try {
      return { ...state, ...(this.#kept.get(state.hash) ?? this.keep(readContent(state))) };
    } catch (error) {
      if (error instanceof DamagedError && this.header.kind === 'turn') return unrecorded('damaged');
      throw error;
    }
  }
}

export const logOf = (folder: string, id: number): string => `${folder}/${id}.jsonl`;
export const packOf = (folder: string, id: number): string => `${folder}/${id}.pack`;

export function removeEntry(folder: string, id: number): void {
  for (const file of [packOf(folder, id), logOf(folder, id)]) rmSync(file, { force: true });
}

/** A stored state does not name its pack, so that the store can be moved. */
export const withoutPack = (state: State): State => (state.kind === 'file' ? { ...state, pack: '' } : state);

function mapStates(change: KeyedChange, map: (state: State) => State): KeyedChange {
  return { ...change, before: map(change.before), after: change.after && map(change.after) };
}

const staysInside = (path: string): boolean => path.split('/').every((name) => !['', '.', '..'].includes(name));
