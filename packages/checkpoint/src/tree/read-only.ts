import { parentOf } from '../paths.ts';

/** Each path costs the sandbox a mount, and its start-up time grows with the square of their number. */
const MAX_PATHS = 200;

/** A short list of well-formed paths that contain all of these. The most crowded folders are listed whole. */
export function coveringPaths(unsaved: readonly string[]): string[] {
  let paths = unsaved.map(nearestWellFormed);
  while (paths.length > MAX_PATHS) {
    const counts = new Map<string, number>();
    for (const folder of paths.map(parentOf)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
    // Ranking by depth too keeps the choice as far from the top of the workspace as possible.
    const depthOf = (folder: string): number => folder.split('/').length;
    const [[crowded = '/'] = []] = [...counts].sort(([a, x], [b, y]) => depthOf(b) - depthOf(a) || y - x);
    paths = [crowded, ...paths.filter((path) => parentOf(path) !== crowded)];
  }
  return [...new Set(paths)];
}

const nearestWellFormed = (path: string): string => (path.isWellFormed() ? path : nearestWellFormed(parentOf(path)));
