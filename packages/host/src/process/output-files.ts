import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@helve/core';
import { codeOf } from '@helve/system';

const MAX_FILE_MEGABYTES = 32;
const MAX_FILES = 16;

/**
 * Saves one long output to a file, up to a size limit. If a write fails, the file is removed and the command continues.
 */
export class OutputFile {
  readonly #path: string;
  #descriptor?: number;
  #room = MAX_FILE_MEGABYTES << 20;
  #failure?: string;

  constructor(path: string) {
    this.#path = path;
    this.#attempt(() => {
      // Commands can write in this folder, so a link that one left there must not be followed.
      this.#descriptor = openSync(path, 'wx', 0o600);
    });
  }

  write(chunk: Uint8Array): void {
    const descriptor = this.#descriptor;
    if (descriptor === undefined) return;
    this.#attempt(() => writeFileSync(descriptor, chunk.subarray(0, this.#room)));
    this.#room -= chunk.length;
    if (this.#room < 0) this.close();
  }

  /** A sentence that tells the model where the output was saved. */
  get notice(): string {
    if (this.#failure) return `The whole output could not be saved: ${this.#failure}.`;
    const part = this.#room < 0 ? `The first ${MAX_FILE_MEGABYTES} MB of the output are` : 'The whole output is';
    return `${part} in ${this.#path}. Search it with Grep, or page through it with Read.`;
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  remove(reason: string): void {
    this.close();
    this.#failure = reason;
    try {
      rmSync(this.#path, { force: true });
    } catch {
      // A command replaced the file with something else. It will be removed with the temporary folder.
    }
  }

  #attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.remove(codeOf(error) === 'ENOSPC' ? 'the disk is full' : messageOf(error));
    }
  }
}

/** Creates output files, and keeps only the latest ones, so that a long conversation cannot fill the disk. */
export class OutputFiles {
  readonly #folder: string;
  readonly #kept: OutputFile[] = [];
  #count = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  create(): OutputFile {
    const file = new OutputFile(join(this.#folder, `output-${++this.#count}.log`));
    if (this.#kept.push(file) > MAX_FILES) this.#kept.shift()?.remove('it was removed to make room for newer output');
    return file;
  }

  close(): void {
    for (const file of this.#kept) file.close();
  }
}
