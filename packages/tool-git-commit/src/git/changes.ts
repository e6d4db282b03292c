import type { ChangedFile } from '../types.ts';
import type { Git } from './git.ts';
import type { BlobVersion, IndexEntry } from './index-file.ts';
import { fromRaw, type RawPath } from './paths.ts';

export interface TreeChange extends Omit<ChangedFile, 'path' | 'oldPath'> {
  path: RawPath;
  oldPath?: RawPath;
  before: BlobVersion;
  after: BlobVersion;
}

/** Git treats a larger file as binary without loading it. */
const MAX_COUNTED_FILE_SIZE = '16m';

const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** Compares two trees, with rename detection and line counts. */
export async function diffTrees(git: Git, from: string, to: string): Promise<TreeChange[]> {
  const counting = git.with({ config: { 'core.bigFileThreshold': MAX_COUNTED_FILE_SIZE } });
  const flags = ['-r', '-z', '-M', '--raw', '--numstat', '--ignore-submodules=none'];
  return parseChanges(await counting.records(['diff-tree', ...flags, from, to]));
}

/** The entries that would have to change for the index to equal `tree`. */
export async function diffIndex(git: Git, tree: string): Promise<TreeChange[]> {
  return parseChanges(
    await git.records(['diff-index', '--cached', '-R', '-z', '--ignore-submodules=none', tree, '--']),
  );
}

/** Git prints all the `--raw` records, then any `--numstat` records, in the same order. */
function parseChanges(records: readonly string[]): TreeChange[] {
  let position = 0;
  const next = (): string => records[position++] ?? '';
  const changes: TreeChange[] = [];
  while (records[position]?.startsWith(':')) {
    const [oldMode = '', mode = '', oldId = '', id = '', code = ''] = next().slice(1).split(' ');
    const status = STATUSES[code.charAt(0)] ?? 'modified';
    const oldPath = status === 'renamed' ? next() : undefined;
    changes.push({ status, oldPath, path: next(), before: { mode: oldMode, id: oldId }, after: { mode, id } });
  }
  for (const change of changes) {
    const [, added, removed] = /^(\d+)\t(\d+)/.exec(next()) ?? [];
    if (added) change.lines = { added: Number(added), removed: Number(removed) };
    if (change.oldPath) position += 2;
  }
  return changes;
}

export const pathsOf = ({ oldPath, path }: TreeChange): RawPath[] => (oldPath ? [oldPath, path] : [path]);

/** The index entries that make the change. */
export const entriesOf = ({ path, oldPath, before, after }: TreeChange): IndexEntry[] => [
  ...(oldPath ? [{ path: oldPath, mode: '0', id: before.id }] : []),
  { path, ...after },
];

export const toChangedFile = ({ path, status, oldPath, lines }: TreeChange): ChangedFile => ({
  path: fromRaw(path),
  status,
  ...(oldPath && { oldPath: fromRaw(oldPath) }),
  ...(lines && { lines }),
});
