import { type CommandResult, ToolError } from '@helve/core';
import { INTERRUPTED } from '../constants.ts';
import type { Git } from '../git/git.ts';
import { type Commit, type Head, isSameHead, readHead } from '../git/repository.ts';
import type { Plan } from '../plan/plan.ts';
import type { Request } from '../types.ts';
import { subjectOf } from '../utils.ts';

/**
 * Asks the repository what `git commit` did, since its ending does not say: it can be stopped in a post-commit hook,
 * when the commit already exists. Throws if there is no commit.
 */
export async function findCommit(git: Git, request: Request, plan: Plan, run: CommandResult): Promise<Required<Head>> {
  const before = plan.repository.head;
  const head = await readHead(git);
  const { branch, commit } = head;
  const parent = plan.amends ? plan.amends.parents[0] : before.commit?.hash;
  const isOnParent = commit?.parents[0] === parent;
  const hasMessage = commit?.message.includes(subjectOf(request.message));
  const hasTree = commit?.tree === plan.tree;
  const hasMoved = !isSameHead(before, head);

  if (commit && run.ending.kind === 'exit' && run.ending.code === 0) {
    if (!isOnParent && hasMessage && hasTree) await withdraw(git, commit, plan);
    return { branch, commit };
  }
  if (commit && hasMoved && isOnParent && (hasMessage || hasTree)) return { branch, commit };
  const aside = hasMoved ? '\n\nSomething else moved HEAD meanwhile. Look again before you retry.' : '';
  throw new ToolError(describeFailure(request, run) + aside);
}

/** Someone committed in the instant before git read HEAD. On top of their commit, our tree would revert it. */
async function withdraw(git: Git, { hash, parents: [parent] }: Commit, { amends }: Plan): Promise<never> {
  const theirs = parent && !amends ? parent : 'HEAD@{1}';
  await git.bytes(['update-ref', '-m', 'withdraw a commit made on the wrong parent', 'HEAD', theirs, hash]);
  throw new ToolError('HEAD changed just as the commit began, so nothing was committed. Look again, then retry.');
}

export function describeFailure({ settings }: Request, { ending, output, notices }: CommandResult): string {
  const lead = {
    exit: 'git commit failed, so nothing was committed or staged. Fix what it reports, then call again.',
    signal: 'git commit was killed. Nothing was committed or staged.',
    abort: INTERRUPTED,
    timeout: `git commit was stopped after ${settings.timeoutMs / 1000} s (gitCommit.timeoutMs): a hook or the signer did not finish. Nothing was committed or staged.`,
  }[ending.kind];
  return [lead, output, ...notices].filter(Boolean).join('\n');
}
