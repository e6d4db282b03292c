import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@helve/core';
import { codeOf } from '@helve/system';

const FILE_MEGABYTES = 32;
const FILES_KEPT = 16;

/** The file that holds one long output, up to a cap. A failure to write it costs only the file. */
export class Spill {
  readonly #path: string;
  #descriptor?: number;
  #room = FILE_MEGABYTES << 20;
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

  /** Tells the reader where the output went. */
  get notice(): string {
    if (this.#failure) return `The whole output could not be saved: ${this.#failure}.`;
    const part = this.#room < 0 ? `The first ${FILE_MEGABYTES} MB of the output are` : 'The whole output is';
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
      // A command put something else there. It goes with the temporary folder.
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

/** Keeps only the latest files, so that a long conversation cannot fill the disk. */
export class Spills {
  readonly #folder: string;
  readonly #kept: Spill[] = [];
  #count = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  create(): Spill {
    const spill = new Spill(join(this.#folder, `output-${++this.#count}.log`));
    if (this.#kept.push(spill) > FILES_KEPT) this.#kept.shift()?.remove('newer output took its place');
    return spill;
  }

  close(): void {
    for (const spill of this.#kept) spill.close();
  }
}
