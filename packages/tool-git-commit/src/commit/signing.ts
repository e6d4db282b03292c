import { type ToolContext, ToolError } from '@helve/core';
import { INTERRUPTED } from '../constants.ts';
import { environmentOf, type Git } from '../git/git.ts';
import type { CommitPlan } from '../plan/plan.ts';
import type { CommitRequest } from '../types.ts';
import { hasSucceeded } from '../utils.ts';

const SIGNING_ADVICE = 'Nothing was committed. Do not turn signing off: tell the user.';

/**
 * If commits are signed, makes a trial signature in the sandbox and returns the failure, if any. Trying this first
 * avoids running the hooks twice, and detects a signer that waits for a passphrase that nobody can type.
 */
export async function trySigning(
  { settings }: CommitRequest,
  { repository: { git, root }, tree }: CommitPlan,
  context: ToolContext,
): Promise<string | undefined> {
  if (!(await signsCommits(git))) return undefined;
  const { ending, stderr } = await context.processes.capture(['git', 'commit-tree', '-S', '-m', 'Trial', tree], {
    cwd: root,
    env: environmentOf({}),
    timeoutMs: settings.signingTimeoutMs,
  });
  if (ending.kind === 'abort') throw new ToolError(INTERRUPTED);
  if (ending.kind === 'timeout') {
    throw new ToolError(
      `Signing gave no answer in ${settings.signingTimeoutMs / 1000} s. The key may need unlocking in its agent. ${SIGNING_ADVICE}`,
    );
  }
  return hasSucceeded({ ending }) ? undefined : `Signing failed. ${SIGNING_ADVICE}\n${stderr.trim()}`;
}

/** Uses `git var`, which also lists the configuration, because people write deny rules for `git config`. */
async function signsCommits(git: Git): Promise<boolean> {
  const setting = (await git.text(['var', '-l'])).match(/^commit\.gpgsign(?:=.*)?$/gm)?.at(-1);
  return setting !== undefined && !/=(?:false|no|off|0|)$/i.test(setting);
}
