import { execFile } from 'node:child_process';

/** What a read-only git command prints. Undefined outside a repository, or without git. */
export function askGit(args: readonly string[], cwd: string): Promise<string | undefined> {
  // A repository's own settings can name a monitor program, which git would run.
  const argv = ['--no-optional-locks', '-c', 'core.fsmonitor=false', ...args];
  return new Promise((resolve) => {
    execFile('git', argv, { cwd, maxBuffer: 64 << 20, timeout: 5000 }, (error, out) =>
      resolve(error ? undefined : out),
    );
  });
}

/** The branch, or the commit of a detached HEAD. */
export async function branchOf(workspace: string): Promise<string | undefined> {
  const branch = (await askGit(['branch', '--show-current'], workspace))?.trim();
  if (branch !== '') return branch;
  return `detached at ${(await askGit(['rev-parse', '--short', 'HEAD'], workspace))?.trim()}`;
}
