import { diffIndex, entriesOf } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import type { IndexEntry } from '../git/index-file.ts';
import { isCovered } from '../git/paths.ts';
import type { CommitPlan } from './plan.ts';

/** The entries that the user's index gets if no hook changes the commit. */
export async function plannedEntries(git: Git, { names, ownPart, tree }: CommitPlan): Promise<IndexEntry[]> {
  if (ownPart || !names) return ownPart?.staged ?? [];
  return (await diffIndex(git, tree)).filter(({ path }) => isCovered(path, names)).flatMap(entriesOf);
}
