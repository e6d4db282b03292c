import { chmodSync } from 'node:fs';
import { attempt } from '@helve/system';
import { statsOf } from '../observe.ts';
import { toFsPath } from '../paths.ts';

const NEEDED_BITS = { file: 0o400, folder: 0o500 };

/** Lets the owner read paths that a command made unreadable, such as with `chmod 000`, while an undo runs. */
export class Unlocker {
  /** The mode that each unlocked path had. */
  readonly #modes = new Map<string, number>();

  /** Returns the path's real mode if it had to be changed. The path's parents must be real folders. */
  unlock(path: string): number | undefined {
    const stats = statsOf(path);
    if (typeof stats === 'string' || !(stats.isFile() || stats.isDirectory()) || process.getuid?.() !== stats.uid)
      return;
    const locked = stats.mode & 0o7777;
    const unlocked = locked | (stats.isFile() ? NEEDED_BITS.file : NEEDED_BITS.folder);
    if (unlocked === locked) return;
    chmodSync(toFsPath(path), unlocked);
    this.#modes.set(path, locked);
    return locked;
  }

  /** Puts back the modes, deepest first, except those of the paths that were restored. */
  lockAgain(restored: ReadonlySet<string>): void {
    for (const [path, locked] of [...this.#modes].reverse()) {
      if (!restored.has(path)) attempt(() => chmodSync(toFsPath(path), locked));
    }
  }
}
