import { type ToolContext, ToolError } from '@helve/core';
import { INTERRUPTED } from '../constants.ts';
import { environmentOf, type Git } from '../git/git.ts';
import type { Plan } from '../plan/plan.ts';
import type { Request } from '../types.ts';

const NEVER_UNSIGNED = 'Nothing was committed. Do not turn signing off: tell the user.';

/**
 * If commits are signed, tries a signature in the sandbox, and describes the failure if there is one. Finding out
 * first spares the hooks a second run, and catches a signer that waits for a passphrase which nobody can type.
 */
export async function trySigning(
  { settings }: Request,
  { repository: { git, root }, tree }: Plan,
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
      `Signing gave no answer in ${settings.signingTimeoutMs / 1000} s. The key may need unlocking in its agent. ${NEVER_UNSIGNED}`,
    );
  }
  return ending.kind === 'exit' && ending.code === 0
    ? undefined
    : `Signing failed. ${NEVER_UNSIGNED}\n${stderr.trim()}`;
}

/** `git var` lists the config too, and unlike `git config` it is not something that people write deny rules for. */
async function signsCommits(git: Git): Promise<boolean> {
  const setting = (await git.text(['var', '-l'])).match(/^commit\.gpgsign(?:=.*)?$/gm)?.at(-1);
  return setting !== undefined && !/=(?:false|no|off|0|)$/i.test(setting);
}
