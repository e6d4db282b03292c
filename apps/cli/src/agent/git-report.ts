import fs from 'node:fs';
import { attempt, type Execute, findRepository, programSearchFor, runGitOrThrow } from '@helve/system';
import { type ToolsetOptions, writableFoldersOf } from './toolset.ts';

/** Git's answers about a workspace. One that git could not give is undefined. */
export interface GitReport {
  /** The repository's top folder, which the paths in `status` are relative to. */
  top: string;
  /** Until when a request may wait for the answers, on the clock of `performance.now`. */
  deadline: number;
  /** The output of `git status --porcelain -z --branch`. */
  status: Promise<string | undefined>;
  log: Promise<string | undefined>;
}

/** The status takes longer as a repository grows, and the start must not. */
const MAX_WAIT_MS = { small: 100, large: 15 };
/** A few hundred files. */
const SMALL_INDEX_BYTES = 32 << 10;
const TIMEOUT_MS = 2000;
const COMMITS = 5;

/** Runs git in the background. Undefined outside a repository. */
export function startGitReport(
  options: Pick<ToolsetOptions, 'workspace' | 'env' | 'permissions' | 'sandbox'>,
): GitReport | undefined {
  const { workspace } = options;
  const repository = findRepository(workspace);
  if (!repository) return undefined;
  const indexBytes = attempt(() => fs.statSync(`${repository.gitDir}/index`).size) ?? 0;
  const search = programSearchFor(workspace, writableFoldersOf(options), options.env);
  const git = (...args: string[]): Promise<string | undefined> =>
    runGitOrThrow(args, workspace, search, { timeout: TIMEOUT_MS, execute }).catch(() => undefined);
  return {
    top: repository.top,
    deadline: performance.now() + MAX_WAIT_MS[indexBytes <= SMALL_INDEX_BYTES ? 'small' : 'large'],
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
