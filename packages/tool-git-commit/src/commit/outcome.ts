import { type CommandResult, ToolError } from '@helve/core';
import { diffTrees, pathsOf, type TreeChange } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import { readStatus } from '../git/index-file.ts';
import type { RawPath } from '../git/paths.ts';
import { type Commit, isSameHead, readCommit, readHead } from '../git/repository.ts';
import type { CommitPlan } from '../plan/plan.ts';
import type { CommitRequest } from '../types.ts';
import { hasSucceeded, subjectOf } from '../utils.ts';
import { describeFailure } from './command.ts';

/** The commit that git actually made. */
export interface CommitOutcome {
  branch: string | null;
  commit: Commit;
  changes: TreeChange[];
  /** How the commit differs from the plan. */
  hookChanges: TreeChange[];
  run: CommandResult;
}

/**
 * Reads the result of `git commit` from the repository. The exit status is not enough, because git can be stopped in
 * a post-commit hook after the commit exists. Throws if no commit was made.
 */
export async function readOutcome(
  git: Git,
  request: CommitRequest,
  plan: CommitPlan,
  run: CommandResult,
): Promise<CommitOutcome> {
  const { branch, commit } = await readHead(git);
  const hasMoved = !isSameHead(plan.repository.head, { branch, commit });
  const isOnParent = commit?.parents[0] === plan.parent;
  const hasSubject = commit?.message.trimStart().startsWith(subjectOf(request.message));
  const hasTree = commit?.tree === plan.tree;

  const isOurs = hasSucceeded(run) || (hasMoved && isOnParent && (hasSubject || hasTree));
  if (!commit || !isOurs) {
    const moved = hasMoved && 'Something else moved HEAD meanwhile. Review the changes before you retry.';
    throw new ToolError(
      [describeFailure(request, run), moved, await describeLeftoverStash(git, plan)].filter(Boolean).join('\n\n'),
    );
  }
  if (!isOnParent && hasSubject && hasTree) await undoMisplacedCommit(git, commit, plan);

  const changes = hasTree ? plan.changes : await diffTrees(git, plan.base, commit.tree);
  const hookChanges = hasTree ? [] : await diffTrees(git, plan.tree, commit.tree);
  return { branch, commit, changes, hookChanges, run };
}

/**
 * Finds the files from which others' changes were left out, but that a hook then staged from disk, as `git add` does.
 * lint-staged hides unstaged changes first, so its files still differ from the disk. `staging` has the hooks' index.
 */
export async function findTakenWhole(
  staging: Git,
  { ownPart }: CommitPlan,
  outcome: CommitOutcome,
): Promise<Set<RawPath>> {
  const changedByHooks = new Set(outcome.hookChanges.flatMap(pathsOf));
  const paths = new Set(ownPart?.committed.map(({ path }) => path).filter((path) => changedByHooks.has(path)));
  const { tracked = [] } = paths.size ? await readStatus(staging) : {};
  for (const { path, onDisk } of tracked) if (onDisk !== 'same') paths.delete(path);
  return paths;
}

/** lint-staged moves unstaged changes to a stash while it runs. If it is stopped, they exist only in that stash. */
async function describeLeftoverStash(git: Git, plan: CommitPlan): Promise<string | undefined> {
  const stash = await readCommit(git, 'refs/stash');
  if (!stash || stash.hash === plan.stash?.hash) return undefined;
  return `A hook left the stash ${stash.shortHash} ("${stash.subject}"), which may hold changes that are no longer on disk. Tell the user: \`git diff ${stash.shortHash}\` shows what differs.`;
}

/** Another commit was made just before git read HEAD. Committing our tree on top of it would revert its changes. */
async function undoMisplacedCommit(
  git: Git,
  { hash, parents: [parent] }: Commit,
  { amends }: CommitPlan,
): Promise<never> {
  const theirs = parent && !amends ? parent : 'HEAD@{1}';
  await git.bytes(['update-ref', '-m', 'withdraw a commit made on the wrong parent', 'HEAD', theirs, hash]);
  throw new ToolError(
    'HEAD changed just as the commit began, so nothing was committed. Review the changes, then retry.',
  );
}
