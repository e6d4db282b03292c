import type { ToolResult } from '@helve/core';
import { toChangedFile } from '../git/changes.ts';
import type { CommitPlan } from '../plan/plan.ts';
import { redact } from '../secrets/redact.ts';
import type { GitCommitData } from '../types.ts';
import { describeBranch, describeChange, formatList } from '../utils.ts';
import type { CommitOutcome } from './outcome.ts';

/** How many lines of output the model is shown when the hooks succeed. */
const HOOK_OUTPUT_LINES = 20;

/** Describes what the commit contains, as text and as data. */
export async function report(
  { amends }: CommitPlan,
  outcome: CommitOutcome,
  notices: string[],
): Promise<ToolResult<GitCommitData>> {
  const { branch, commit, run } = outcome;
  const { hash, shortHash, author } = commit;
  const subject = await redact(commit.subject);
  const files = outcome.changes.map(toChangedFile);
  const hookChanges = outcome.hookChanges.map(toChangedFile);

  const action = amends ? `Amended ${amends.shortHash} into` : 'Committed';
  const lines = [
    `${action} ${shortHash} on ${describeBranch(branch)}: ${subject}`,
    formatList(files.map(describeChange)),
    hookChanges.length && `Hooks changed what was committed:\n${formatList(hookChanges.map(describeChange))}`,
    ...notices,
    run.output && `Hook output:\n${formatList(run.output.split('\n').slice(-HOOK_OUTPUT_LINES))}`,
  ];
  const data = { hash, shortHash, branch, subject, author, files, hookChanges, notices };
  return {
    content: lines.filter(Boolean).join('\n'),
    data: amends ? { ...data, amended: amends.hash } : data,
    isError: false,
  };
}
