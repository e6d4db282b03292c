import { type CommandResult, ToolError } from '@helve/core';
import { type Change, diffTrees } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import { type Commit, isSameHead, readCommit, readHead } from '../git/repository.ts';
import type { Plan } from '../plan/plan.ts';
import type { Request } from '../types.ts';
import { subjectOf } from '../utils.ts';
import { describeFailure } from './command.ts';

/** The commit that was really made. */
export interface Outcome {
  branch: string | null;
  commit: Commit;
  changes: Change[];
  /** How it differs from the plan. */
  hookChanges: Change[];
  run: CommandResult;
}

/**
 * Asks the repository what `git commit` did, since its ending does not say: it can be stopped in a post-commit hook,
 * when the commit already exists. Throws if there is no commit.
 */
export async function readOutcome(git: Git, request: Request, plan: Plan, run: CommandResult): Promise<Outcome> {
  const before = plan.repository.head;
  const { branch, commit } = await readHead(git);
  const hasSucceeded = run.ending.kind === 'exit' && run.ending.code === 0;
  const hasMoved = !isSameHead(before, { branch, commit });
  const isOnParent = commit?.parents[0] === (plan.amends ? plan.amends.parents[0] : before.commit?.hash);
  const hasSubject = commit?.message.trimStart().startsWith(subjectOf(request.message));
  const hasTree = commit?.tree === plan.tree;

  const isOurs = hasSucceeded || (hasMoved && isOnParent && (hasSubject || hasTree));
  if (!commit || !isOurs) {
    const moved = hasMoved && 'Something else moved HEAD meanwhile. Look again before you retry.';
    throw new ToolError(
      [describeFailure(request, run), moved, await strayStash(git, plan)].filter(Boolean).join('\n\n'),
    );
  }
  if (!isOnParent && hasSubject && hasTree) await withdraw(git, commit, plan);

  const changes = hasTree ? plan.changes : await diffTrees(git, plan.base, commit.tree);
  const hookChanges = hasTree ? [] : await diffTrees(git, plan.tree, commit.tree);
  return { branch, commit, changes, hookChanges, run };
}

/** lint-staged takes unstaged changes off the disk while it works. If it is stopped, they are only in its stash. */
async function strayStash(git: Git, plan: Plan): Promise<string | undefined> {
  const stash = await readCommit(git, 'refs/stash');
  if (!stash || stash.hash === plan.stash?.hash) return undefined;
  return `A hook left the stash ${stash.shortHash} ("${stash.subject}"), which may hold changes that are no longer on disk. Tell the user: \`git diff ${stash.shortHash}\` shows what differs.`;
}

/** Someone committed in the instant before git read HEAD. On top of their commit, our tree would revert it. */
async function withdraw(git: Git, { hash, parents: [parent] }: Commit, { amends }: Plan): Promise<never> {
  const theirs = parent && !amends ? parent : 'HEAD@{1}';
  await git.bytes(['update-ref', '-m', 'withdraw a commit made on the wrong parent', 'HEAD', theirs, hash]);
  throw new ToolError('HEAD changed just as the commit began, so nothing was committed. Look again, then retry.');
}
