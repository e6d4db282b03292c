import { type Change, diffIndex, pathsOf } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import { setEntries, writeIndex } from '../git/index-file.ts';
import { isCovered } from '../git/paths.ts';
import type { Plan } from '../plan/plan.ts';
import { count } from '../utils.ts';
import type { Outcome } from './outcome.ts';

/** Brings the user's index up to the new commit, and gives notices. A failure is one of them: the commit stands. */
export async function settleIndex(git: Git, plan: Plan, outcome: Outcome): Promise<string[]> {
  try {
    const stillStaged = await follow(git, plan, outcome);
    return stillStaged ? [`Other work is still staged: ${count(stillStaged, 'file')}.`] : [];
  } catch (error) {
    const remedy = 'Once that is mended, run `git reset -q -- PATHS` for its files; do not commit them again.';
    return [
      `The commit stands, but the index could not be brought up to it.\n${error instanceof Error ? error.message : error}\n${remedy}`,
    ];
  }
}

/**
 * Updates the named paths, and what hooks changed. Staged work that was held back stays as it is, even where a hook
 * committed another version. Gives the number of such files.
 */
async function follow(git: Git, { repository, names, selection }: Plan, outcome: Outcome): Promise<number> {
  const heldBack = new Set(selection.heldBack.map(({ path }) => path));
  const byHooks = new Set(outcome.hookChanges.flatMap(pathsOf).filter((path) => !heldBack.has(path)));
  const follows = ({ path }: Change): boolean => byHooks.has(path) || (names !== undefined && isCovered(path, names));

  const differences = await diffIndex(git, outcome.commit.tree);
  const entries = differences.filter(follows).map(({ path, after }) => ({ path, ...after }));
  if (entries.length) {
    await writeIndex(repository.gitDir, () => setEntries(git, entries));
    // New entries have no recorded times, and scripts that use plumbing would take the files for modified.
    await git.attempt(['update-index', '-q', '--refresh']);
  }
  return differences.filter(({ path }) => heldBack.has(path)).length;
}
