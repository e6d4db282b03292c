import { type CommandResult, type Progress, type ToolContext, ToolError, type ToolResult } from '@helve/core';
import { waitForLock } from '../git/index-file.ts';
import { isSameHead, type Repository, readHead } from '../git/repository.ts';
import type { CommitPlan } from '../plan/plan.ts';
import { createScratchIndex } from '../plan/scratch.ts';
import { stage } from '../plan/stage.ts';
import type { CommitRequest, GitCommitData } from '../types.ts';
import { askToLeaveSandbox, describeFailure, runCommit, sandboxCause } from './command.ts';
import { hookNotices, omissionNotices, repositoryStateNotices, scopeNotices } from './notices.ts';
import { findTakenWhole, readOutcome } from './outcome.ts';
import { report } from './report.ts';
import { trySigning } from './signing.ts';
import { updateUserIndex } from './update-index.ts';

/**
 * Commits the planned tree, or nothing. Staging and hooks use a copy of the index, and the user's index is not
 * written until the commit exists, so a failure at any point leaves nothing to restore.
 */
export async function* commit(
  request: CommitRequest,
  plan: CommitPlan,
  context: ToolContext,
): AsyncGenerator<Progress, ToolResult<GitCommitData>> {
  const { repository } = plan;
  yield { message: 'Staging' };
  const { staging, indexFile, remove } = await createScratchIndex(repository, context);
  try {
    if ((await stage(staging, plan.selection, plan.ownPart)) !== plan.tree) throw changedAfterCheckError('The content');

    yield { message: 'Checking' };
    const signingFailure = await trySigning(request, plan, context);
    if (signingFailure) {
      const why = 'Signing failed, perhaps because the sandbox hides keys and agents. Hooks would run outside it too.';
      await askToLeaveSandbox(request, context, why, signingFailure);
    }

    async function* attempt(unsandboxed: boolean): AsyncGenerator<Progress, CommandResult> {
      yield { message: 'Committing' };
      await checkReady(repository);
      return yield* runCommit(request, { plan, indexFile, unsandboxed }, context);
    }

    let run = yield* attempt(signingFailure !== undefined);
    const cause = sandboxCause(run);
    if (cause) {
      const why = `A hook failed, and would run again outside the sandbox. ${cause}`;
      await askToLeaveSandbox(request, context, why, describeFailure(request, run));
      // A hook may have staged files before the first run failed.
      await staging.bytes(['read-tree', '--reset', '-i', plan.tree]);
      run = yield* attempt(true);
    }

    // An abort is ignored from here on: if the commit exists, it must be reported and the index must be updated.
    const git = repository.git.with({ uninterruptible: true });
    const outcome = await readOutcome(git, request, plan, run);
    const takenWhole = await findTakenWhole(staging.with({ uninterruptible: true }), plan, outcome);
    const indexNotices = await updateUserIndex(git, plan, outcome, takenWhole);
    const noticesAboutHooks = await hookNotices(git, request, plan, outcome);
    return await report(plan, outcome, [
      ...omissionNotices(plan),
      ...scopeNotices(plan, takenWhole),
      ...noticesAboutHooks,
      ...repositoryStateNotices(plan, outcome),
      ...indexNotices,
    ]);
  } finally {
    await remove();
  }
}

async function checkReady({ git, gitDir, head }: Repository): Promise<void> {
  await waitForLock(git, gitDir);
  if (!isSameHead(head, await readHead(git))) throw changedAfterCheckError('HEAD');
}

const changedAfterCheckError = (what: string): ToolError =>
  new ToolError(
    `${what} changed after this commit was checked, so nothing was committed. Review the changes, then retry.`,
  );
