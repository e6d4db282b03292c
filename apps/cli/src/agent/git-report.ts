import { type Execute, findRepository, programSearchFor, runGitOrThrow } from '@helve/system';
import { type ToolsetOptions, writableFoldersOf } from './toolset.ts';

/** Git's answers about a workspace. One that git could not give is undefined. */
export interface GitReport {
  /** The repository's top folder, which the paths in `status` are relative to. */
  top: string;
  /** When git was started, on the clock of `performance.now`. */
  startedAt: number;
  /** The output of `git status --porcelain -z --branch`. */
  status: Promise<string | undefined>;
  log: Promise<string | undefined>;
}

const TIMEOUT_MS = 2000;
const COMMITS = 5;

/** Runs git in the background. Undefined outside a repository. */
export function startGitReport(
  options: Pick<ToolsetOptions, 'workspace' | 'env' | 'permissions' | 'sandbox'>,
): GitReport | undefined {
  const { workspace } = options;
  const top = findRepository(workspace)?.top;
  if (!top) return undefined;
  const search = programSearchFor(workspace, writableFoldersOf(options), options.env);
  const git = (...args: string[]): Promise<string | undefined> =>
    runGitOrThrow(args, workspace, search, { timeout: TIMEOUT_MS, execute }).catch(() => undefined);
  return {
    top,
    startedAt: performance.now(),
    status: git('status', '--porcelain', '-z', '--no-renames', '--branch', '--no-ahead-behind', '--', '.'),
    log: git('log', `-${COMMITS}`, '--format=%h%d %s', '--no-color'),
  };
}

/** node:child_process would first load Node's streams, which makes the start a fifth slower. */
const execute: Execute = async (argv, options) => {
  const child = Bun.spawn(argv, { ...options, stderr: 'ignore' });
  const [output, code] = await Promise.all([new Response(child.stdout).text(), child.exited]);
  if (code !== 0) throw new Error(`git exited with ${code}`);
  return output;
};
