import { findPushedTo, type Repository } from '../git/repository.ts';
import type { CommitRequest } from '../types.ts';

interface RequiredGrant {
  /** `noVerify` needs the rule `GitCommit(noVerify)`. */
  name: string;
  reason: string;
}

/** Lists the permissions that this commit needs beyond a plain `GitCommit` rule. */
export async function grantsFor(
  { amend, noVerify, settings }: CommitRequest,
  { git, head }: Repository,
  isAmendSuspect = false,
): Promise<RequiredGrant[]> {
  const { branch, commit } = head;
  const grants: RequiredGrant[] = [];
  if (branch && settings.protectedBranches.some((pattern) => matches(pattern, branch))) {
    grants.push({ name: `branch:${branch}`, reason: `It commits to the protected branch ${branch}.` });
  }
  if (noVerify) grants.push({ name: 'noVerify', reason: 'It skips the pre-commit and commit-msg hooks.' });
  const remote = amend && commit && (await findPushedTo(git, commit));
  if (remote) {
    grants.push({
      name: 'amendPushed',
      reason: `It rewrites ${commit.shortHash}, which is already pushed to ${remote}.`,
    });
  }
  if (amend && commit && isAmendSuspect) {
    grants.push({
      name: 'amendAfterFailure',
      reason: `The last commit failed, so this rewrites ${commit.shortHash} ("${commit.subject}"), which GitCommit did not make here. To retry the failed commit, leave out amend.`,
    });
  }
  return grants;
}

function matches(pattern: string, branch: string): boolean {
  const source = pattern.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*');
  return new RegExp(`^${source}$`).test(branch);
}
