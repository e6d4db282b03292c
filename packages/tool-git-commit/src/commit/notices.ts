import { toChangedFile } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import { fromRaw, lineageOf } from '../git/paths.ts';
import type { Plan } from '../plan/plan.ts';
import { scanCommit } from '../secrets/scan.ts';
import type { Request } from '../types.ts';
import { describeChange, describeFinding, listOf, quotePath } from '../utils.ts';
import type { Outcome } from './outcome.ts';

/** What hooks did that the user did not approve. */
export async function hookNotices(git: Git, request: Request, plan: Plan, outcome: Outcome): Promise<string[]> {
  const { commit, hookChanges: changes, run } = outcome;
  const approved = new Set(plan.changes.map(({ path }) => path));
  const extra = changes.filter(({ path }) => !approved.has(path)).map(toChangedFile);
  const { findings } = await scanCommit(git, { settings: request.settings, message: '', tree: commit.tree, changes });

  const notices: string[] = [];
  if (extra.length) {
    notices.push(`A hook added files that were not approved. Tell the user:\n${listOf(extra.map(describeChange))}`);
  }
  if (findings.length) {
    notices.push(`A hook committed what may be secret. Tell the user:\n${listOf(findings.map(describeFinding))}`);
  }
  if (commit.message.trimEnd() !== request.message.trimEnd()) notices.push('A hook changed the message.');
  if (run.ending.kind !== 'exit') notices.push('Git was stopped after it made the commit, perhaps in a later hook.');
  return notices;
}

/** The named paths that the commit does not touch. A change that the sandbox hides from git is among them. */
export function omissionNotices({ names = new Set(), changes }: Plan): string[] {
  const touched = new Set(changes.flatMap(({ path, oldPath = path }) => [path, oldPath].flatMap(lineageOf)));
  const omitted = [...names].filter((name) => name && !touched.has(name)).map((name) => quotePath(fromRaw(name)));
  return omitted.length ? [`Not in the commit, as git sees no change in them:\n${listOf(omitted)}`] : [];
}

/** Where the commit leaves the repository. */
export function situationNotices({ operation }: Plan, { branch }: Outcome): string[] {
  if (operation === 'rebase') return ['A rebase is in progress: `git rebase --continue` resumes it.'];
  const notices = operation ? [`This concludes the ${operation}.`] : [];
  if (branch === null) notices.push('The commit is on no branch: `git switch -c NAME` keeps it.');
  return notices;
}
