import { ToolError } from '@helve/core';
import type { OwnPart } from '../authors/scope.ts';
import { writeBlob } from '../git/blobs.ts';
import type { Git } from '../git/git.ts';
import { setEntries } from '../git/index-file.ts';
import type { PathSelection } from './selection.ts';

/**
 * Stages the commit's content in a copy of the index, and returns the hash of the resulting tree.
 *
 * Git trusts an entry's timestamp only if the index file is newer, and a copy is always newer. So each entry that
 * is modified on disk is set again, which clears its timestamp and makes git read the file.
 */
export async function stage(
  git: Git,
  { named, added, otherStaged, modified }: PathSelection,
  ownPart?: OwnPart,
): Promise<string> {
  const { committed = [], blobs = [] } = ownPart ?? {};
  for (const blob of blobs) {
    if ((await writeBlob(git, blob)) === blob.id) continue;
    throw new ToolError('A clean filter gave two different results for one content, so nothing was committed.');
  }
  const notFromDisk = new Set(committed.map(({ path }) => path));
  const deleted = named.filter(({ onDisk }) => onDisk === 'deleted');
  const changed = named.filter(({ onDisk }) => onDisk === 'modified' || onDisk === 'intended');
  await setEntries(git, [
    ...modified.map(({ path, inIndex }) => ({ path, ...inIndex })),
    ...otherStaged.map(({ path, inHead }) => ({ path, ...inHead })),
    ...deleted.map(({ path, inIndex }) => ({ path, id: inIndex.id, mode: '0' })),
    ...committed,
  ]);
  const fromDisk = [...changed.map(({ path }) => path), ...added].filter((path) => !notFromDisk.has(path));
  await git.sendRecords(['update-index', '--add', '-z', '--stdin'], fromDisk);
  return git.text(['write-tree']);
}
