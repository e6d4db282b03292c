/**
 * A path relative to the repository root, with one character per byte. Git allows any bytes in a name, and a name
 * that is not valid UTF-8 would be damaged by decoding.
 */
export type RawPath = string;

export const toRaw = (path: string): RawPath => Buffer.from(path).toString('latin1');

export const fromRaw = (path: RawPath): string => Buffer.from(path, 'latin1').toString();

/** The path and each folder above it: `a/b`, `a`, and the empty string for the root. */
export function selfAndAncestors(path: RawPath): RawPath[] {
  const paths = [path];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) paths.push(path.slice(0, end));
  return path ? [...paths, ''] : paths;
}

/** Whether a path is one of `names`, or is inside one of them. */
export const isCovered = (path: RawPath, names: ReadonlySet<RawPath>): boolean =>
  selfAndAncestors(path).some((each) => names.has(each));

/** Git compares every file with every pathspec, and the length of an argument list is limited. */
const MAX_PATHSPECS = 200;

/** Limits a git command to `paths` if there are few enough. The caller must still filter the output. */
export function pathspecArguments(paths: readonly RawPath[]): string[] {
  const canNarrow = paths.length <= MAX_PATHSPECS && paths.every((path) => path && toRaw(fromRaw(path)) === path);
  return canNarrow ? ['--', ...paths.map(fromRaw)] : ['--'];
}
