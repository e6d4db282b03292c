import { mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { lstatOf } from './paths.ts';

/**
 * Creates empty files and folders to mount on, because a path must exist before it can be made read-only. They are
 * created in git's or Helve's own folders, never in a working tree.
 */
export class Placeholders {
  readonly #made = new Set<string>();

  /** Creates a folder if the path ends with a slash, and otherwise a file. */
  create(path: string): void {
    try {
      if (path.endsWith('/')) mkdirSync(path, { recursive: true });
      else writeFileSync(path, '', { flag: 'wx' });
      this.#made.add(path);
    } catch {
      // If Helve cannot create the path, a command cannot create it either.
    }
  }

  /** Removes the placeholders that are still empty. */
  remove(): void {
    for (const path of this.#made) {
      try {
        if (path.endsWith('/')) rmdirSync(path);
        else if (lstatOf(path)?.size === 0) rmSync(path);
      } catch {
        // The placeholder is no longer empty, or it has already been removed.
      }
    }
  }
}
