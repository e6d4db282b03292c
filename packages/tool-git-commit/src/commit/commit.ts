import { type CommandResult, type Progress, type ToolContext, ToolError, type ToolResult } from '@helve/core';
import { waitForLock } from '../git/index-file.ts';
import { isSameHead, type Repository, readHead } from '../git/repository.ts';
import type { Plan } from '../plan/plan.ts';
import { createScratch } from '../plan/scratch.ts';
import { stage } from '../plan/stage.ts';
import type { GitCommitData, Request } from '../types.ts';
import { describeFailure, leaveSandbox, runCommit, sandboxCause } from './command.ts';
import { hookNotices, omissionNotices, situationNotices } from './notices.ts';
import { readOutcome } from './outcome.ts';
import { report } from './report.ts';
import { settleIndex } from './settle.ts';
import { trySigning } from './signing.ts';

/**
 * Commits the planned tree, or nothing. Staging and hooks work on a copy of the index, and the user's own is not
 * written until the commit exists, so a failure at any point leaves nothing to put back.
 */
export async function* commit(
  request: Request,
  plan: Plan,
  context: ToolContext,
): AsyncGenerator<Progress, ToolResult<GitCommitData>> {
  const { repository } = plan;
  yield { message: 'Staging' };
  const { staging, indexFile, remove } = await createScratch(repository, context);
  try {
    if ((await stage(staging, plan.selection)) !== plan.tree) throw changedMeanwhile('The content');

    yield { message: 'Checking' };
    const signingFailure = await trySigning(request, plan, context);
    if (signingFailure) {
      const why = 'Signing failed, perhaps because the sandbox hides keys and agents. Hooks would run outside it too.';
      await leaveSandbox(request, context, why, signingFailure);
    }

    async function* attempt(unsandboxed: boolean): AsyncGenerator<Progress, CommandResult> {
      yield { message: 'Committing' };
      await checkReady(repository);
      return yield* runCommit(request, { cwd: repository.root, indexFile, unsandboxed }, context);
    }

    let run = yield* attempt(signingFailure !== undefined);
    const cause = sandboxCause(run);
    if (cause) {
      const why = `A hook failed, and would run again outside the sandbox. ${cause}`;
      await leaveSandbox(request, context, why, describeFailure(request, run));
      // The first run may have staged things before it failed.
      await staging.bytes(['read-tree', '--reset', '-i', plan.tree]);
      run = yield* attempt(true);
    }

    // From here on an abort changes nothing: if there is a commit, it must be reported and the index must follow it.
    const git = repository.git.with({ uninterruptible: true });
    const outcome = await readOutcome(git, request, plan, run);
    const aboutIndex = await settleIndex(git, plan, outcome);
    const aboutHooks = await hookNotices(git, request, plan, outcome);
    return await report(plan, outcome, [
      ...omissionNotices(plan),
      ...aboutHooks,
      ...situationNotices(plan, outcome),
      ...aboutIndex,
    ]);
  } finally {
    await remove();
  }
}

async function checkReady({ git, gitDir, head }: Repository): Promise<void> {
  await waitForLock(git, gitDir);
  if (!isSameHead(head, await readHead(git))) throw changedMeanwhile('HEAD');
}

const changedMeanwhile = (what: string): ToolError =>
  new ToolError(`${what} changed after this commit was checked, so nothing was committed. Look again, then retry.`);
