import { quoteIfUnprintable } from '@helve/core';
import { pathsOf, toChangedFile } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import { fromRaw, type RawPath, selfAndAncestors } from '../git/paths.ts';
import type { CommitPlan } from '../plan/plan.ts';
import { scanCommit } from '../secrets/scan.ts';
import type { CommitRequest } from '../types.ts';
import { describeChange, describeFinding, formatList, formatPaths } from '../utils.ts';
import type { CommitOutcome } from './outcome.ts';

/** Reports changes by hooks that the user did not approve. */
export async function hookNotices(
  git: Git,
  request: CommitRequest,
  plan: CommitPlan,
  outcome: CommitOutcome,
): Promise<string[]> {
  const { commit, hookChanges: changes, run } = outcome;
  const approved = new Set(plan.changes.map(({ path }) => path));
  const extra = changes.filter(({ path }) => !approved.has(path)).map(toChangedFile);
  const { findings } = await scanCommit(git, { settings: request.settings, message: '', tree: commit.tree, changes });

  const notices: string[] = [];
  if (extra.length) {
    notices.push(`A hook added files that were not approved. Tell the user:\n${formatList(extra.map(describeChange))}`);
  }
  if (findings.length) {
    notices.push(`A hook committed what may be secret. Tell the user:\n${formatList(findings.map(describeFinding))}`);
  }
  if (commit.message.trimEnd() !== request.message.trimEnd()) notices.push('A hook changed the message.');
  if (run.ending.kind !== 'exit') notices.push('Git was stopped after it made the commit, perhaps in a later hook.');
  return notices;
}

/** Reports the requested paths that the commit does not change. This includes changes that the sandbox hides from git. */
export function omissionNotices({ names = new Set(), changes, ownPart }: CommitPlan): string[] {
  const leftOut = ownPart?.committed.map(({ path }) => path) ?? [];
  const touched = new Set([...changes.flatMap(pathsOf), ...leftOut].flatMap(selfAndAncestors));
  const omitted = [...names]
    .filter((name) => name && !touched.has(name))
    .map((name) => quoteIfUnprintable(fromRaw(name)));
  return omitted.length ? [`Not in the commit, as git sees no change in them:\n${formatList(omitted)}`] : [];
}

/** Reports where `scope: "mine"` left others' changes out, and where a hook put them back in. */
export function scopeNotices({ ownPart }: CommitPlan, takenWhole: ReadonlySet<RawPath>): string[] {
  const files = ownPart?.committed ?? [];
  const taken = files.filter(({ path }) => takenWhole.has(path));
  const left = files.filter(({ path }) => !takenWhole.has(path));
  const notices = left.length
    ? [`Changes that this conversation did not make stay uncommitted in:\n${formatPaths(left)}`]
    : [];
  if (taken.length) {
    notices.push(
      `A hook staged these files whole, so the commit includes someone else's changes. Tell the user:\n${formatPaths(taken)}`,
    );
  }
  return notices;
}

/** Reports a concluded or unfinished operation, and a detached HEAD. */
export function repositoryStateNotices({ operation }: CommitPlan, { branch }: CommitOutcome): string[] {
  if (operation === 'rebase') return ['A rebase is in progress: `git rebase --continue` resumes it.'];
  const notices = operation ? [`This concludes the ${operation}.`] : [];
  if (branch === null) notices.push('The commit is on no branch: `git switch -c NAME` keeps it.');
  return notices;
}
