import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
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

const MAX_WAIT_MS = 100;
/** Enough for the log, whose time does not depend on the repository's size. */
const MAX_WAIT_FOR_LOG_MS = 15;
/** A few hundred files. */
const SMALL_INDEX_BYTES = 32 << 10;
const TIMEOUT_MS = 2000;
const COMMITS = 5;

/**
 * Runs git in the background, until `signal` fires. Undefined outside a repository. While the program is starting, a
 * large repository's status is put off until the first request has been sent, so that the start does not grow with it.
 */
export function startGitReport(
  options: Pick<ToolsetOptions, 'workspace' | 'env' | 'permissions' | 'sandbox'>,
  { isStarting = false, signal }: { isStarting?: boolean; signal?: AbortSignal } = {},
): GitReport | undefined {
  const { workspace } = options;
  const repository = findRepository(workspace);
  if (!repository) return undefined;
  const search = programSearchFor(workspace, writableFoldersOf(options), options.env);
  const execute = executeUntil(signal);
  const git = (...args: string[]): Promise<string | undefined> =>
    runGitOrThrow(args, workspace, search, { timeout: TIMEOUT_MS, execute }).catch(() => undefined);
  const status = (): Promise<string | undefined> =>
    git('status', '--porcelain', '-z', '--no-renames', '--branch', '--no-ahead-behind', '--', '.');
  const indexBytes = attempt(() => fs.statSync(`${repository.gitDir}/index`).size) ?? 0;
  const isPutOff = isStarting && indexBytes > SMALL_INDEX_BYTES;
  return {
    top: repository.top,
    deadline: performance.now() + (isPutOff ? MAX_WAIT_FOR_LOG_MS : MAX_WAIT_MS),
    status: isPutOff ? sleep(MAX_WAIT_MS, undefined, { ref: false }).then(status) : status(),
    log: git('log', `-${COMMITS}`, '--format=%h%d %s', '--no-color'),
  };
}

/** node:child_process would first load Node's streams, which makes the start a fifth slower. */
function executeUntil(signal: AbortSignal | undefined): Execute {
  return async (argv, options) => {
    signal?.throwIfAborted();
    const child = Bun.spawn(argv, { ...options, signal, stderr: 'ignore' });
    const [output, code] = await Promise.all([new Response(child.stdout).text(), child.exited]);
    if (code !== 0) throw new Error(`git exited with ${code}`);
    return output;
  };
}
