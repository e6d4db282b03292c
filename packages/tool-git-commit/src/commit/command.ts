import { dirname } from 'node:path';
import { type CommandResult, effect, type Progress, type ToolContext } from '@helve/core';
import { INTERRUPTED } from '../constants.ts';
import { environmentOf } from '../git/git.ts';
import type { CommitPlan } from '../plan/plan.ts';
import { redact } from '../secrets/redact.ts';
import type { CommitRequest, GitCommitInput } from '../types.ts';
import { describeAuthor } from '../utils.ts';
import { wrapHooks } from './hook-wrappers.ts';

/** The commit command, as permission rules see it. The message is passed on standard input. */
export const commitCommand = ({ amend, noVerify, author }: GitCommitInput): string[] => [
  'git',
  'commit',
  ...(noVerify ? ['--no-verify'] : []),
  ...(amend ? ['--amend', '--allow-empty'] : []),
  ...(author ? [`--author=${describeAuthor(author)}`] : []),
  '--quiet',
  '--cleanup=verbatim',
  '--file=-',
];

const CONFIG = {
  'i18n.commitEncoding': 'UTF-8',
  'core.splitIndex': 'false',
  // Garbage collection would inherit the private index, and prune objects that only the user's index refers to.
  'gc.auto': '0',
  'maintenance.auto': 'false',
};

interface CommitRunOptions {
  plan: CommitPlan;
  indexFile: string;
  unsandboxed: boolean;
}

/** Runs `git commit` with the private index, which hooks also see, and yields their output. */
export async function* runCommit(
  request: CommitRequest,
  { plan, indexFile, unsandboxed }: CommitRunOptions,
  context: ToolContext,
): AsyncGenerator<Progress, CommandResult> {
  const environmentWith = (hooks?: string): ReturnType<typeof environmentOf> =>
    environmentOf({ env: { GIT_INDEX_FILE: indexFile }, config: { ...CONFIG, 'core.hooksPath': hooks } });
  const plain = environmentWith();
  const wrapperOptions = { folder: `${dirname(indexFile)}/hooks`, gitConfig: plain.GIT_CONFIG_PARAMETERS ?? '' };
  const steps = context.processes.run(commitCommand(request), {
    cwd: plan.repository.root,
    unsandboxed,
    env: unsandboxed ? plain : environmentWith(await wrapHooks(plan, wrapperOptions, context)),
    // A sandboxed job could rewrite the wrappers, so they never run outside the sandbox.
    envOutsideSandbox: plain,
    input: request.message.endsWith('\n') ? request.message : `${request.message}\n`,
    timeoutMs: request.settings.timeoutMs,
  });
  for (let step = await steps.next(); ; step = await steps.next()) {
    const output = await redact(step.value.output?.trimEnd() ?? '');
    if (step.done) return { ...step.value, output };
    yield { message: 'Committing', output };
  }
}

/** The reason, if the sandbox caused this failure. Only the hint's first sentence is used; the rest is advice for Bash. */
export function sandboxCause({ ending, sandboxHint }: CommandResult): string | undefined {
  return ending.kind === 'exit' && ending.code !== 0 ? sandboxHint?.split(/(?<=\.) /)[0] : undefined;
}

/** Asks to run the commit outside the sandbox. A refusal includes `failure` in its message. */
export async function askToLeaveSandbox(
  request: CommitRequest,
  context: ToolContext,
  why: string,
  failure: string,
): Promise<void> {
  try {
    await context.ask.approval(effect.exec(commitCommand(request), { unsandboxed: true }), why);
  } catch (refusal) {
    if (refusal instanceof Error) refusal.message = `${failure}\n\n${refusal.message}`;
    throw refusal;
  }
}

export function describeFailure({ settings }: CommitRequest, { ending, output, notices }: CommandResult): string {
  const lead = {
    exit: 'git commit failed, so nothing was committed or staged. Fix what it reports, then call again.',
    signal: 'git commit was killed. Nothing was committed or staged.',
    abort: INTERRUPTED,
    timeout: `A hook or the signer did not finish in ${settings.timeoutMs / 1000} s (gitCommit.timeoutMs). Nothing was committed or staged.`,
  }[ending.kind];
  return [lead, output, ...notices].filter(Boolean).join('\n');
}
