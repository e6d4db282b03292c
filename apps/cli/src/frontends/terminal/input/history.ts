import fs from 'node:fs';
import { dirname } from 'node:path';
import { appendJsonLines, attempt, isObject, readJsonLines, replaceFile } from '@helve/system';

const VERSION = 1;
/** When the file passes this size, its older half is dropped. */
const MAX_FILE_BYTES = 1_000_000;
/** A longer prompt is not stored, because it would push many others out of the file. */
const MAX_STORED_LENGTH = 50_000;
const MAX_ENTRIES = 1000;

/**
 * Past prompts, stored as JSON Lines that only the user can read. Each line has its own version, so that different
 * releases can append to one file. If the file cannot be used, the history is kept in memory.
 */
export class PromptHistory {
  readonly #file: string;
  #entries: string[] | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  /** Newest first, each prompt once. The file is read on first use. */
  get entries(): readonly string[] {
    this.#entries ??= newestOf(this.#read().reverse());
    return this.#entries;
  }

  /** As in a shell, a prompt that starts with a space is not stored. */
  add(text: string): void {
    this.#entries = newestOf([text, ...this.entries]);
    if (text.startsWith(' ') || text.length > MAX_STORED_LENGTH) return;
    try {
      fs.mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      appendJsonLines(this.#file, [{ version: VERSION, text }]);
      if (fs.statSync(this.#file).size > MAX_FILE_BYTES) this.#dropOlderHalf();
    } catch {
      // A read-only home or a full disk must not stop the prompt, and the agent already reports both.
    }
  }

  #read(): string[] {
    return attempt(() => [...readJsonLines(this.#file)].flatMap(promptIn)) ?? [];
  }

  #dropOlderHalf(): void {
    const bytes = fs.readFileSync(this.#file);
    replaceFile(this.#file, bytes.subarray(bytes.indexOf('\n', bytes.length >> 1) + 1));
  }
}

const newestOf = (entries: string[]): string[] => [...new Set(entries)].slice(0, MAX_ENTRIES);

/** Skips a damaged line, and a line written by another version. */
const promptIn = (record: unknown): string[] =>
  isObject(record) && record.version === VERSION && typeof record.text === 'string' ? [record.text] : [];
