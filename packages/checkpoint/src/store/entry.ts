import { appendFileSync, closeSync, fsyncSync, openSync, rmSync } from 'node:fs';
import { appendJsonLines } from '@helve/system';
import { type Change, netChanges } from '../change.ts';
import { type GitChange, hasGitEffect } from '../git/change.ts';
import { isLinked, relink } from '../git/contents.ts';
import { type PathState, unrecorded } from '../state.ts';
import { readRecords, sizeOf, unlessMissing } from './disk.ts';
import { type Chunks, DamagedError, Pack, readContent, type StoredContent } from './pack.ts';

export interface Turn {
  label: string;
  conversation?: string;
  /** The id that the conversation stores with the turn's prompt. */
  turnId?: string;
}

export type Direction = 'undo' | 'redo';

export interface EntryHeader extends Turn {
  kind: 'turn' | Direction;
  time: number;
  /** For an undo or a redo: the entry that it reverses. A rewind can reverse several, and a revert reverses none. */
  reverses?: number | number[];
  /** Set for a rewind, and for the redos and undos that follow from it. */
  isRewind?: boolean;
  /** For an undo: the paths that the user chose to keep. */
  kept?: readonly string[];
  /** For changes recovered after an interrupted command: the entry with the finished calls of the same turn. */
  restOfTurn?: number;
}

export const reversedIds = ({ reverses = [] }: Pick<EntryHeader, 'reverses'>): number[] => [reverses].flat();

/** A later line with the same key replaces this one. */
export type KeyedChange = Change & { key?: number | string };

const DONE = { done: true };

type Line = KeyedChange | { git: GitChange } | EntryHeader | typeof DONE;

/**
 * One turn, undo or redo. `N.jsonl` holds a header followed by the changes, and `N.pack` holds the file contents. An
 * entry depends on no other file, so it can be pruned by deleting these two.
 */
export class HistoryEntry {
  readonly id: number;
  readonly header: EntryHeader;
  readonly log: string;
  readonly #pack: Pack;
  readonly #links: string;
  readonly #kept = new Map<string, StoredContent>();
  #keys = 0;

  constructor(folder: string, id: number, header: EntryHeader) {
    this.id = id;
    this.header = header;
    this.log = logOf(folder, id);
    this.#pack = new Pack(packOf(folder, id));
    this.#links = linksOf(folder, id);
  }

  get bytes(): number {
    return sizeOf(this.log) + sizeOf(this.#pack.path);
  }

  newKey(): number {
    return ++this.#keys;
  }

  keep(chunks: Chunks): StoredContent {
    const content = this.#pack.add(chunks, (hash) => this.#kept.get(hash));
    this.#kept.set(content.hash, content);
    return content;
  }

  /** Copies content from other packs into this entry's pack before it writes the lines that refer to it. */
  append(changes: readonly KeyedChange[]): void {
    const own = this.#pack.batch(() =>
      changes.map((change) => mapStates(change, (state) => this.#copyIntoPack(state))),
    );
    const time = Date.now();
    appendJsonLines(
      this.log,
      own.map((change) => ({ ...mapStates(change, withoutPack), time })),
    );
  }

  /** Like `append`. An object that is too large to copy is linked into the folder `N.links`. */
  appendGit(changes: readonly GitChange[]): void {
    if (changes.length === 0) return;
    const own = (state: PathState): PathState =>
      withoutPack(isLinked(state) ? relink(state, this.#links) : this.#copyIntoPack(state));
    appendJsonLines(
      this.log,
      this.#pack.batch(() => changes.map((change) => ({ git: { ...mapStates(change, own), time: Date.now() } }))),
    );
  }

  gitChanges(start = 0): GitChange[] {
    const withPack = (state: PathState): PathState =>
      state.kind === 'file'
        ? { ...state, pack: isLinked(state) ? `${this.#links}/${state.hash}` : this.#pack.path }
        : state;
    return [...readRecords<Line>(this.log, start)].flatMap((line) =>
      'git' in line ? mapStates(line.git, withPack) : [],
    );
  }

  /**
   * An undo or a redo takes effect in the history only once this line is written. Format 1 has no line break after it.
   */
  markDone(): void {
    appendFileSync(this.log, `\n${JSON.stringify(DONE)}`);
  }

  isDone(): boolean {
    const start = Math.max(0, sizeOf(this.log) - JSON.stringify(DONE).length);
    return [...readRecords<Line>(this.log, start)].some((line) => 'done' in line);
  }

  /** Flushes the entry to disk. */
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

  /** The changes in the log, starting at byte `start`. */
  changes(start = 0): Change[] {
    const changes = new Map<unknown, Change>();
    const withPack = (state: PathState): PathState =>
      state.kind === 'file' ? { ...state, pack: this.#pack.path } : state;
    for (const line of readRecords<Line>(this.log, start)) {
      if ('path' in line && isNormalized(line.path)) changes.set(line.key ?? line, mapStates(line, withPack));
    }
    return [...changes.values()];
  }

  /** False for a turn whose changes cancel each other out. Undo skips such a turn. */
  hasEffect(): boolean {
    return this.header.kind !== 'turn' || netChanges(this.changes()).length > 0 || hasGitEffect(this.gitChanges());
  }

  #copyIntoPack(state: PathState): PathState {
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
const linksOf = (folder: string, id: number): string => `${folder}/${id}.links`;

export function removeEntry(folder: string, id: number): void {
  for (const file of [linksOf(folder, id), packOf(folder, id), logOf(folder, id)])
    rmSync(file, { recursive: true, force: true });
}

/** A stored state omits the path of its pack, so that the store can be moved. */
export const withoutPack = (state: PathState): PathState =>
  state.kind === 'file' ? { ...state, pack: '', bytes: undefined } : state;

function mapStates<Kind extends Change>(change: Kind, map: (state: PathState) => PathState): Kind {
  return { ...change, before: map(change.before), after: change.after && map(change.after) };
}

const isNormalized = (path: string): boolean =>
  path
    .replace(/^\//, '')
    .split('/')
    .every((name) => !['', '.', '..'].includes(name));
