import { findPushedTo, type Repository } from '../git/repository.ts';
import type { Request } from '../types.ts';

interface Grant {
  /** `noVerify` needs the rule `GitCommit(noVerify)`. */
  name: string;
  reason: string;
}

/** What this commit needs that a plain `GitCommit` rule does not give. */
export async function grantsFor({ amend, noVerify, settings }: Request, { git, head }: Repository): Promise<Grant[]> {
  const { branch, commit } = head;
  const grants: Grant[] = [];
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
  return grants;
}

function matches(pattern: string, branch: string): boolean {
  const source = pattern.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*');
  return new RegExp(`^${source}$`).test(branch);
}
