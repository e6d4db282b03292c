// The folders that a tool can make again, so undo does not save them. The option `disposable` extends this table.

/** Only tools use these names, so such a folder is disposable wherever it is. */
const TOOL_FOLDERS = new Set([
  ...['node_modules', 'bower_components', '.pnpm-store', '.next', '.nuxt', '.svelte-kit', '.angular', '.turbo'],
  ...['.parcel-cache', '.venv', '__pycache__', '.tox', '.nox', '.mypy_cache', '.pytest_cache', '.ruff_cache'],
  ...['.dart_tool', '.stack-work', 'dist-newstyle', '.zig-cache', 'DerivedData'],
]);

/** People use these names too, so an ignore rule must match the folder itself: an ignored `data/` keeps its `build/`. */
const OUTPUT_FOLDERS = new Set([
  ...['dist', 'build', 'target', 'obj', '_build', '.build', '_site', '.output', 'zig-out', 'storybook-static'],
  ...['coverage', 'htmlcov', '.cache', '.gradle', 'Pods'],
]);

/** A file that marks an ignored folder as a cache, a Python environment, a CMake build or Composer's packages. */
const MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'CMakeCache.txt', 'autoload.php'];

/** Whether writing a file with this name can make other paths disposable. */
export const affectsDisposability = (name: string): boolean => name === '.gitignore' || MARKERS.includes(name);

export interface FolderFacts {
  name: string;
  isIgnored: boolean;
  isParentIgnored: boolean;
  has(name: string): boolean;
  hasTrackedFiles(): boolean;
}

export function isDisposableFolder({ name, isIgnored, isParentIgnored, has, hasTrackedFiles }: FolderFacts): boolean {
  if (isIgnored && !isParentIgnored && OUTPUT_FOLDERS.has(name)) return true;
  // Some tools ignore their own folder, with a .gitignore inside it.
  const isMarked = (): boolean => (isIgnored || has('.gitignore')) && MARKERS.some(has);
  return (TOOL_FOLDERS.has(name) || isMarked()) && (isIgnored || !hasTrackedFiles());
}
