import type { ChangedFile } from '../types.ts';
import type { Git } from './git.ts';
import type { Version } from './index-file.ts';
import { fromRaw, type RawPath } from './paths.ts';

export interface Change extends Omit<ChangedFile, 'path' | 'oldPath'> {
  path: RawPath;
  oldPath?: RawPath;
  before: Version;
  after: Version;
}

/** Above this, git calls a file binary without loading it. */
const LARGEST_COUNTED_FILE = '16m';

const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** How two trees differ, with renames found and lines counted. */
export async function diffTrees(git: Git, from: string, to: string): Promise<Change[]> {
  const counting = git.with({ config: { 'core.bigFileThreshold': LARGEST_COUNTED_FILE } });
  const flags = ['-r', '-z', '-M', '--raw', '--numstat', '--ignore-submodules=none'];
  return parseChanges(await counting.records(['diff-tree', ...flags, from, to]));
}

/** The entries that would have to change for the index to equal `tree`. */
export async function diffIndex(git: Git, tree: string): Promise<Change[]> {
  return parseChanges(
    await git.records(['diff-index', '--cached', '-R', '-z', '--ignore-submodules=none', tree, '--']),
  );
}

/** Git prints all the `--raw` records, then any `--numstat` records, in the same order. */
function parseChanges(records: readonly string[]): Change[] {
  let position = 0;
  const next = (): string => records[position++] ?? '';
  const changes: Change[] = [];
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

export const pathsOf = ({ oldPath, path }: Change): RawPath[] => (oldPath ? [oldPath, path] : [path]);

export const toChangedFile = ({ path, status, oldPath, lines }: Change): ChangedFile => ({
  path: fromRaw(path),
  status,
  ...(oldPath && { oldPath: fromRaw(oldPath) }),
  ...(lines && { lines }),
});
