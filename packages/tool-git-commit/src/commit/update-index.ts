import { diffIndex, pathsOf, type TreeChange } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import { setEntries, writeIndex } from '../git/index-file.ts';
import { isCovered } from '../git/paths.ts';
import type { CommitPlan } from '../plan/plan.ts';
import { count } from '../utils.ts';
import type { CommitOutcome } from './outcome.ts';

/** Updates the user's index to match the new commit, and returns notices. A failure is only a notice, as the commit exists. */
export async function updateUserIndex(git: Git, plan: CommitPlan, outcome: CommitOutcome): Promise<string[]> {
  try {
    const stillStaged = await syncEntries(git, plan, outcome);
    return stillStaged ? [`Other work is still staged: ${count(stillStaged, 'file')}.`] : [];
  } catch (error) {
    const remedy = 'Once that is fixed, run `git reset -q -- PATHS` for its files; do not commit them again.';
    return [
      `The commit was made, but the index could not be updated.\n${error instanceof Error ? error.message : error}\n${remedy}`,
    ];
  }
}

/**
 * Updates the requested paths and those that hooks changed. Other staged files stay as they are, even if a hook
 * committed a different version of them. Returns how many such files remain staged.
 */
async function syncEntries(
  git: Git,
  { repository, names, selection }: CommitPlan,
  outcome: CommitOutcome,
): Promise<number> {
  const otherStaged = new Set(selection.otherStaged.map(({ path }) => path));
  const changedByHooks = new Set(outcome.hookChanges.flatMap(pathsOf).filter((path) => !otherStaged.has(path)));
  const shouldUpdate = ({ path }: TreeChange): boolean =>
    changedByHooks.has(path) || (names !== undefined && isCovered(path, names));

  const differences = await diffIndex(git, outcome.commit.tree);
  const entries = differences.filter(shouldUpdate).map(({ path, after }) => ({ path, ...after }));
  if (entries.length) {
    await writeIndex(repository.gitDir, () => setEntries(git, entries));
    // New entries have no timestamps, so scripts that use plumbing commands would see the files as modified.
    await git.attempt(['update-index', '-q', '--refresh']);
  }
  return differences.filter(({ path }) => otherStaged.has(path)).length;
}
