import { LOCK_WAIT_MS } from '../constants.ts';
import { type Change, diffIndex, pathsOf } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import { setEntries, waitForLock } from '../git/index-file.ts';
import { isCovered, type RawPath } from '../git/paths.ts';
import type { Plan } from '../plan/plan.ts';

/**
 * Brings the user's index up to the new commit: the named paths, and what hooks changed. Work that the user had staged
 * and that was held back stays as it is, even where a hook committed another version. Gives what is still staged.
 */
export async function settleIndex(
  git: Git,
  { repository, names, selection }: Plan,
  tree: string,
  hookChanges: readonly Change[],
): Promise<RawPath[]> {
  const heldBack = new Set(selection.heldBack.map(({ path }) => path));
  const byHooks = new Set(hookChanges.flatMap(pathsOf).filter((path) => !heldBack.has(path)));
  const follows = ({ path }: Change): boolean => byHooks.has(path) || (names !== undefined && isCovered(path, names));

  const differences = await diffIndex(git, tree);
  const entries = differences.filter(follows).map(({ path, after }) => ({ path, ...after }));
  if (entries.length) {
    await waitForLock(git, repository.gitDir, LOCK_WAIT_MS.afterCommit);
    await setEntries(git, entries);
    // New entries have no recorded times, and scripts that use plumbing would take the files for modified.
    await git.attempt(['update-index', '-q', '--refresh']);
  }
  return differences.filter(({ path }) => heldBack.has(path)).map(({ path }) => path);
}
