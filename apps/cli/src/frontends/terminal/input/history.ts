import fs from 'node:fs';
import { dirname } from 'node:path';
import { replaceFile } from '@helve/system';

const VERSION = 1;
/** When the file passes this size, its older half is dropped. */
const MAX_FILE_BYTES = 1_000_000;
/** A longer prompt is mostly a paste, and would push the others out. */
const MAX_STORED_LENGTH = 50_000;
const MAX_ENTRIES = 1000;

/**
 * Past prompts, stored as JSON Lines that only the user can read. Each line carries its version, so that several
 * programs can append to one file. If the file cannot be used, the history lasts as long as the program.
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
      fs.appendFileSync(this.#file, `${JSON.stringify({ version: VERSION, text })}\n`, { mode: 0o600 });
      if (fs.statSync(this.#file).size > MAX_FILE_BYTES) this.#dropOlderHalf();
    } catch {
      // A read-only home or a full disk must not stop the prompt, and the agent already reports both.
    }
  }

  #read(): string[] {
    try {
      return fs.readFileSync(this.#file, 'utf8').split('\n').flatMap(parseLine);
    } catch {
      return [];
    }
  }

  #dropOlderHalf(): void {
    const bytes = fs.readFileSync(this.#file);
    replaceFile(this.#file, bytes.subarray(bytes.indexOf('\n', bytes.length >> 1) + 1));
  }
}

const newestOf = (entries: string[]): string[] => [...new Set(entries)].slice(0, MAX_ENTRIES);

/** A torn line, or one from another version, is passed over. */
function parseLine(line: string): string[] {
  try {
    const { version, text } = JSON.parse(line);
    return version === VERSION && typeof text === 'string' ? [text] : [];
  } catch {
    return [];
  }
}
