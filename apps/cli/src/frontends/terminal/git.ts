import { runGit } from '@helve/system';

/** What a read-only git command prints. Undefined outside a repository, or if the system has no git. */
export const askGit = (args: readonly string[], cwd: string): Promise<string | undefined> =>
  runGit(args, cwd, { env: process.env });

/** The branch, or the commit of a detached HEAD. */
export async function branchOf(workspace: string): Promise<string | undefined> {
  const branch = (await askGit(['branch', '--show-current'], workspace))?.trim();
  if (branch !== '') return branch;
  return `detached at ${(await askGit(['rev-parse', '--short', 'HEAD'], workspace))?.trim()}`;
}
