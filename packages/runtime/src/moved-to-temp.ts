import { lstatSync, readdirSync } from 'node:fs';
import { limitList, quoteIfUnprintable } from '@helve/core';

const MAX_ENTRIES = 5000;
const MAX_NAMED = 3;

/**
 * A note for the model if files that a command removed are now in the temporary folder. `removed` has their sizes.
 * Such a file arrived after `since`, and has the same size, and either the same name or an older modification time.
 */
export function movedToTempNote(
  removed: ReadonlyMap<string, number>,
  tempDir: string,
  since: number,
): string | undefined {
  const pathOfSize = new Map([...removed].map(([path, size]) => [size, path]));
  const moved = new Set<string>();
  const queue = [tempDir];
  for (const path of queue) {
    try {
      const stats = lstatSync(path);
      if (stats.isDirectory()) {
        queue.push(
          ...readdirSync(path)
            .slice(0, MAX_ENTRIES - queue.length)
            .map((name) => `${path}/${name}`),
        );
        continue;
      }
      const original = pathOfSize.get(stats.size);
      const hasSameName = `/${original}`.endsWith(path.slice(path.lastIndexOf('/')));
      if (original && (hasSameName || (stats.ctimeMs >= since && stats.mtimeMs < stats.ctimeMs))) moved.add(original);
    } catch {
      // Another command may be changing the folder.
    }
  }
  if (moved.size === 0) return undefined;
  const names = limitList([...moved].map(quoteIfUnprintable), MAX_NAMED).join(', ');
  return `Project files (${names}) were moved into the temporary folder (/tmp or $TMPDIR), which is discarded at exit. To keep them, move them back into the workspace.`;
}
