import type { ToolResult } from '@helve/core';
import { toChangedFile } from '../git/changes.ts';
import type { Plan } from '../plan/plan.ts';
import { redact } from '../secrets/redact.ts';
import type { GitCommitData } from '../types.ts';
import { describeBranch, describeChange, listOf } from '../utils.ts';
import type { Outcome } from './outcome.ts';

/** How much of what hooks print is worth the model's while, when they pass. */
const HOOK_OUTPUT_LINES = 20;

/** Tells what the commit really holds, as text and as data. */
export async function report(
  { amends }: Plan,
  outcome: Outcome,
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
    listOf(files.map(describeChange)),
    hookChanges.length && `Hooks changed what was committed:\n${listOf(hookChanges.map(describeChange))}`,
    ...notices,
    run.output && `Hook output:\n${listOf(run.output.split('\n').slice(-HOOK_OUTPUT_LINES))}`,
  ];
  const data = { hash, shortHash, branch, subject, author, files, hookChanges, notices };
  return {
    content: lines.filter(Boolean).join('\n'),
    data: amends ? { ...data, amended: amends.hash } : data,
    isError: false,
  };
}
