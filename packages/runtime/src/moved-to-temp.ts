import { lstatSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { attempt } from '@helve/system';

const MAX_ENTRIES = 5000;

export const MOVED_TO_TEMP =
  'Project files were moved into the temporary folder (/tmp or $TMPDIR), which is discarded at exit. ' +
  'To keep them, move them back into the workspace.';

/**
 * Whether a file that a command removed is now in the temporary folder. `removed` has the sizes, by path. Such a file
 * has the same size, and either the same name, or a modification time from before it arrived during the command.
 */
export function wasMovedToTemp(removed: ReadonlyMap<string, number>, tempDir: string, since: number): boolean {
  const sizes = new Set(removed.values());
  const names = new Set([...removed.keys()].map((path) => basename(path)));
  const queue = [tempDir];
  for (const path of queue) {
    // Another command may be changing the folder.
    const stats = attempt(() => lstatSync(path));
    if (stats?.isDirectory()) {
      const entries = attempt(() => readdirSync(path)) ?? [];
      queue.push(...entries.slice(0, MAX_ENTRIES - queue.length).map((name) => `${path}/${name}`));
    } else if (stats?.isFile() && sizes.has(stats.size)) {
      if (names.has(basename(path)) || (stats.ctimeMs >= since && stats.mtimeMs < stats.ctimeMs)) return true;
    }
  }
  return false;
}
