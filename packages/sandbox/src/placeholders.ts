import { mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { lstatOf } from './paths.ts';

/** Only what exists can be mounted on. These are made in git's or Helve's own folders, never in a working tree. */
export class Placeholders {
  readonly #made = new Set<string>();

  /** A final slash asks for a folder. */
  make(path: string): void {
    try {
      if (path.endsWith('/')) mkdirSync(path, { recursive: true });
      else writeFileSync(path, '', { flag: 'wx' });
      this.#made.add(path);
    } catch {
      // What the host cannot make, a command cannot make either.
    }
  }

  /** Removes those that are still empty. */
  remove(): void {
    for (const path of this.#made) {
      try {
        if (path.endsWith('/')) rmdirSync(path);
        else if (lstatOf(path)?.size === 0) rmSync(path);
      } catch {
        // It is in use, or gone.
      }
    }
  }
}
