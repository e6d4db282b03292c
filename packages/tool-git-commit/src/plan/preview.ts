import { type Preview, pluralize } from '@helve/core';
import { toChangedFile } from '../git/changes.ts';
import { redact } from '../secrets/redact.ts';
import type { CommitRequest, GitCommitPreview } from '../types.ts';
import { describeAuthor, describeBranch, describeChange, describeOthersChanges, formatList } from '../utils.ts';
import { grantsFor } from './grants.ts';
import type { CommitPlan } from './plan.ts';

const OTHERS_MARK = '[not by the agent]';

/** What the user is asked to approve. */
export async function previewOf(request: CommitRequest, plan: CommitPlan): Promise<Preview<GitCommitPreview>> {
  const { repository, tree, changes, diff, findings, author, amends, operation, byOthers } = plan;
  const { branch, commit } = repository.head;
  const data: GitCommitPreview = {
    message: await redact(request.message),
    branch,
    author,
    files: changes.map(toChangedFile),
    diff: diff.text,
    isDiffComplete: diff.isComplete,
    findings,
    ...(byOthers && { byOthers }),
    ...(amends && { amends: { shortHash: amends.shortHash, subject: await redact(amends.subject) } }),
    ...(operation && { operation }),
  };
  const grants = await grantsFor(request, repository);
  const warnings = [...warningsOf(data), ...grants.map(({ reason }) => reason)];
  const fingerprint = JSON.stringify([repository.root, commit?.hash, branch, tree, author, warnings, byOthers]);
  return { text: formatPreview(data), warnings, data, fingerprint };
}

function warningsOf({ amends, branch, operation }: GitCommitPreview): string[] {
  const warnings = amends ? [`It amends ${amends.shortHash} "${amends.subject}", replacing that commit.`] : [];
  if (operation === 'rebase') warnings.push('A rebase is in progress.');
  else if (operation) warnings.push(`It concludes the ${operation} in progress.`);
  if (branch === null && operation !== 'rebase') warnings.push('HEAD is detached: the commit will be on no branch.');
  return warnings;
}

function formatPreview({ message, branch, author, files, diff, isDiffComplete, byOthers }: GitCommitPreview): string {
  const marked = new Set(byOthers?.diffLines);
  const withMark = (line: string, index: number): string => (marked.has(index) ? `${line}  ${OTHERS_MARK}` : line);
  return [
    `Commit ${pluralize(files.length, 'file')} to ${describeBranch(branch)}, as ${describeAuthor(author)}`,
    formatList(message.trimEnd().split('\n'), Infinity),
    formatList(files.map(describeChange), Infinity),
    byOthers && describeOthersChanges(byOthers),
    diff.split('\n').map(withMark).join('\n'),
    isDiffComplete ? '' : '[The diff leaves out what is too large to show, and .env files.]',
  ]
    .filter(Boolean)
    .join('\n\n');
}
