import { messageOf, pluralize } from '@helve/core';
import { diffIndex, entriesOf } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import { setEntries, writeIndex } from '../git/index-file.ts';
import type { RawPath } from '../git/paths.ts';
import type { CommitPlan } from '../plan/plan.ts';
import { plannedEntries } from '../plan/planned-entries.ts';
import type { CommitOutcome } from './outcome.ts';

/** Updates the user's index to match the new commit, and returns notices. A failure is only a notice, as the commit exists. */
export async function updateUserIndex(
  git: Git,
  plan: CommitPlan,
  outcome: CommitOutcome,
  takenWhole: ReadonlySet<RawPath>,
): Promise<string[]> {
  try {
    const stillStaged = await syncEntries(git, plan, outcome, takenWhole);
    return stillStaged ? [`Other work is still staged: ${pluralize(stillStaged, 'file')}.`] : [];
  } catch (error) {
    const remedy = 'Once that is fixed, run `git reset -q -- PATHS` for its files; do not commit them again.';
    return [`The commit was made, but the index could not be updated.\n${messageOf(error)}\n${remedy}`];
  }
}

/**
 * Updates the requested paths and those that hooks changed. Other staged work stays as it is, even if a hook
 * committed a different version of its file. Returns how many files with such work remain.
 */
async function syncEntries(
  git: Git,
  plan: CommitPlan,
  outcome: CommitOutcome,
  takenWhole: ReadonlySet<RawPath>,
): Promise<number> {
  const otherStaged = pathsWithOtherWork(plan);
  const byHooks = outcome.hookChanges
    .flatMap(entriesOf)
    .filter(({ path }) => takenWhole.has(path) || !otherStaged.has(path));
  // Of two entries for one path, git keeps the later.
  const entries = [...(await plannedEntries(git, plan)), ...byHooks];
  if (entries.length) {
    await writeIndex(plan.repository.gitDir, () => setEntries(git, entries));
    // New entries have no timestamps, so scripts that use plumbing commands would see the files as modified.
    await git.attempt(['update-index', '-q', '--refresh']);
  }
  const differences = otherStaged.size ? await diffIndex(git, outcome.commit.tree) : [];
  return differences.filter(({ path }) => otherStaged.has(path)).length;
}

function pathsWithOtherWork({ selection, ownPart }: CommitPlan): Set<RawPath> {
  const notCommittedWhole = new Set(ownPart?.committed.map(({ path }) => path));
  const partly = selection.named.filter(({ path, isStaged }) => isStaged && notCommittedWhole.has(path));
  return new Set([...selection.otherStaged, ...partly].map(({ path }) => path));
}
