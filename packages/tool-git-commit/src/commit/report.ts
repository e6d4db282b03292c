import type { CommandResult, ToolResult } from '@helve/core';
import { type Change, diffTrees, toFileChange } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import type { Commit, Head } from '../git/repository.ts';
import type { Plan } from '../plan/plan.ts';
import { redact } from '../secrets/redact.ts';
import { scanCommit } from '../secrets/scan.ts';
import type { GitCommitData, Request } from '../types.ts';
import { count, describeBranch, describeChange, describeFinding, listOf } from '../utils.ts';
import { settleIndex } from './settle.ts';

/** How much of what hooks print is worth the model's while, when they pass. */
const HOOK_OUTPUT_LINES = 20;

/** Settles the index, and tells what the commit really holds. */
export async function report(
  git: Git,
  request: Request,
  plan: Plan,
  { branch, commit }: Required<Head>,
  run: CommandResult,
): Promise<ToolResult<GitCommitData>> {
  const isAsPlanned = commit.tree === plan.tree;
  const hookChanges = isAsPlanned ? [] : await diffTrees(git, plan.tree, commit.tree);
  const changes = isAsPlanned ? plan.changes : await diffTrees(git, plan.base, commit.tree);
  const indexNotices = await settleIndex(git, plan, commit.tree, hookChanges).then(stillStaged, unsettled);
  const data: GitCommitData = {
    hash: commit.hash,
    shortHash: commit.shortHash,
    branch,
    subject: await redact(commit.subject),
    author: commit.author,
    files: changes.map(toFileChange),
    ...(plan.amends && { amended: plan.amends.hash }),
    hookChanges: hookChanges.map(toFileChange),
    notices: [
      ...(await hookNotices(git, request, plan, commit, hookChanges)),
      ...situationNotices(plan, branch, run),
      ...indexNotices,
    ],
  };
  return { content: textOf(data, plan, run), data, isError: false };
}

const stillStaged = (paths: readonly string[]): string[] =>
  paths.length ? [`Other work is still staged: ${count(paths.length, 'file')}.`] : [];

const unsettled = (error: Error): string[] => [
  `The commit stands, but the index could not be brought up to it: run \`git reset -q -- PATHS\` for its files. ${error.message}`,
];

async function hookNotices(
  git: Git,
  request: Request,
  plan: Plan,
  commit: Commit,
  changes: Change[],
): Promise<string[]> {
  const notices = commit.message.trimEnd() === request.message.trimEnd() ? [] : ['A hook changed the message.'];
  if (!changes.length) return notices;
  const approved = new Set(plan.changes.map(({ path }) => path));
  const extra = changes.filter(({ path }) => !approved.has(path)).map(toFileChange);
  if (extra.length) {
    notices.push(`A hook added files that were not approved. Tell the user:\n${listOf(extra.map(describeChange))}`);
  }
  const { findings } = await scanCommit(git, { settings: request.settings, message: '', tree: commit.tree, changes });
  if (findings.length) {
    notices.push(`A hook committed what may be secret. Tell the user:\n${listOf(findings.map(describeFinding))}`);
  }
  return notices;
}

function situationNotices({ operation }: Plan, branch: string | null, { ending }: CommandResult): string[] {
  const notices: string[] = [];
  if (operation === 'rebase') notices.push('A rebase is in progress: `git rebase --continue` resumes it.');
  else if (branch === null) notices.push('The commit is on no branch: `git switch -c NAME` keeps it.');
  if (operation && operation !== 'rebase') notices.push(`This concludes the ${operation}.`);
  if (ending.kind !== 'exit')
    notices.push('Git was stopped after it made the commit: a later hook may not have finished.');
  return notices;
}

function textOf(data: GitCommitData, { amends }: Plan, { output }: CommandResult): string {
  const { shortHash, branch, subject, files, hookChanges, notices } = data;
  const action = amends ? `Amended ${amends.shortHash} into` : 'Committed';
  return [
    `${action} ${shortHash} on ${describeBranch(branch)}: ${subject}`,
    listOf(files.map(describeChange)),
    hookChanges.length && `Hooks changed what was committed:\n${listOf(hookChanges.map(describeChange))}`,
    ...notices,
    output && `Hook output:\n${listOf(output.split('\n').slice(-HOOK_OUTPUT_LINES))}`,
  ]
    .filter(Boolean)
    .join('\n');
}
