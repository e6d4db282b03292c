import type { Git } from '../git/git.ts';
import { setEntries } from '../git/index-file.ts';
import type { Selection } from './selection.ts';

/**
 * Turns a copy of the index into the commit's content, and gives the hash of that tree.
 *
 * Git trusts a file's recorded time only if the index is younger, and a copy is always younger. So each entry that
 * is modified on disk is set again, which drops its recorded time and makes git read the file.
 */
export async function stage(git: Git, { named, added, heldBack, modified }: Selection): Promise<string> {
  const deleted = named.filter(({ onDisk }) => onDisk === 'deleted');
  const changed = named.filter(({ onDisk }) => onDisk === 'modified' || onDisk === 'intended');
  await setEntries(git, [
    ...modified.map(({ path, inIndex }) => ({ path, ...inIndex })),
    ...heldBack.map(({ path, inHead }) => ({ path, ...inHead })),
    ...deleted.map(({ path, inIndex }) => ({ path, id: inIndex.id, mode: '0' })),
  ]);
  await git.feed(['update-index', '--add', '-z', '--stdin'], [...changed.map(({ path }) => path), ...added]);
  return git.text(['write-tree']);
}
