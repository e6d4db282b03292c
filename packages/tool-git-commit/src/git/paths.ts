/**
 * A path from the repository's root, with one character for each byte. To git a name is any bytes, and one that is
 * not UTF-8 would not survive decoding.
 */
export type RawPath = string;

export const toRaw = (path: string): RawPath => Buffer.from(path).toString('latin1');

export const fromRaw = (path: RawPath): string => Buffer.from(path, 'latin1').toString();

/** The path and each folder above it: `a/b`, `a`, and the empty string for the root. */
export function lineageOf(path: RawPath): RawPath[] {
  const lineage = [path];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) lineage.push(path.slice(0, end));
  return path ? [...lineage, ''] : lineage;
}

/** Whether a path is one of `names`, or lies in one. */
export const isCovered = (path: RawPath, names: ReadonlySet<RawPath>): boolean =>
  lineageOf(path).some((each) => names.has(each));

/** Git compares every file with every pathspec, and an argument list is finite. */
const MOST_PATHSPECS = 200;

/** Arguments that spare git the rest of the tree when the paths are few. The caller still filters what it prints. */
export function narrowTo(paths: readonly RawPath[]): string[] {
  const canNarrow = paths.length <= MOST_PATHSPECS && paths.every((path) => path && toRaw(fromRaw(path)) === path);
  return canNarrow ? ['--', ...paths.map(fromRaw)] : ['--'];
}
