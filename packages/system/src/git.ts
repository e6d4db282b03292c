// Runs git commands outside the sandbox. A sandboxed command can create a repository with any config,
// so every setting that makes git run another program is turned off.
import { execFile, spawnSync } from 'node:child_process';
import type { Environment } from './environment.ts';
import { findTrustedProgram, type ProgramSearch, SYSTEM_PATH } from './programs.ts';

const LIMITS = { timeout: 10_000, killSignal: 'SIGKILL', maxBuffer: 256 * 2 ** 20 } as const;

/** Passed with `-c`, because git before 2.31 ignores GIT_CONFIG_COUNT. */
const SAFE_SETTINGS = [
  // The value must be empty: git before 2.36 takes "false" for the name of a program.
  'core.fsmonitor=',
  'core.hooksPath=/dev/null',
  'log.showSignature=false',
  'status.submoduleSummary=false',
];
const GLOBAL_FLAGS = ['--no-pager', '--no-optional-locks', ...SAFE_SETTINGS.flatMap((setting) => ['-c', setting])];

/** A nested repository has its own config and filters, so git must not look at its files. */
const DIFF_FLAGS = ['--ignore-submodules=dirty', '--submodule=short', '--no-ext-diff', '--no-textconv'];
const COMMAND_FLAGS: Record<string, string[]> = {
  status: ['--ignore-submodules=dirty'],
  diff: DIFF_FLAGS,
  log: DIFF_FLAGS,
  show: DIFF_FLAGS,
};

/** Git inherits only what selects the repository and its config, so it gets no credential and no loader variable. */
const INHERITED =
  /^(HOME|XDG_CONFIG_HOME|GIT_(DIR|WORK_TREE|INDEX_FILE|CEILING_DIRECTORIES|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)))$/;
/** A partial clone would otherwise fetch missing objects, through a program that its config names. */
const FIXED_VARIABLES = { PATH: SYSTEM_PATH, GIT_ALLOW_PROTOCOL: 'none', GIT_NO_LAZY_FETCH: '1' };

/** These read no file of the working tree, so they cannot run a filter. */
const UNFILTERED_COMMAND = /^(log|config|rev-parse|for-each-ref|symbolic-ref|remote|version)$/;
const FILTER_KEY = /^filter\..*\.(clean|smudge|process|required)$/s;
const UNSAFE_FILTER = "git's config has a filter that cannot be turned off";

/** Runs a program with no input, and resolves to its output. If the program fails, the error holds its message. */
export type Execute = (
  argv: [string, ...string[]],
  options: { cwd: string; env: Environment; timeout: number; killSignal: 'SIGKILL'; maxBuffer: number },
) => Promise<string>;

const executeFile: Execute = ([program, ...args], options) =>
  new Promise((resolve, reject) => {
    execFile(program, args, options, (error, stdout, stderr) =>
      error ? reject(new Error(stderr.trim() || error.message)) : resolve(stdout),
    ).stdin?.end();
  });

/** What a read-only git command prints. Undefined if it fails, or if it cannot be run safely. */
export const runGit = (args: readonly string[], cwd: string, search: ProgramSearch): Promise<string | undefined> =>
  runGitOrThrow(args, cwd, search).catch(() => undefined);

/** Runs git with no hook or filter. The error of a failed command holds git's own message. A timeout of 0 means none. */
export async function runGitOrThrow(
  [command = '', ...rest]: readonly string[],
  cwd: string,
  search: ProgramSearch,
  { timeout = LIMITS.timeout, execute = executeFile }: { timeout?: number; execute?: Execute } = {},
): Promise<string> {
  const program = findTrustedProgram('git', search);
  if (!program) throw new Error('git was not found on PATH');
  const git = (args: string[], variables: Environment = {}): Promise<string> =>
    execute([program, ...GLOBAL_FLAGS, ...args], {
      ...LIMITS,
      timeout,
      cwd,
      env: { ...gitEnvironment(search.env), ...variables },
    });

  const words = [command, ...(COMMAND_FLAGS[command] ?? []), ...rest];
  if (UNFILTERED_COMMAND.test(command)) return git(words);

  // Git has no switch for all filters, so each one is emptied by name. A name that is not UTF-8 cannot be passed.
  const keys = await git(['config', '--list', '--name-only', '--null']);
  const filters = keys.split('\0').filter((key) => FILTER_KEY.test(key));
  if (filters.some((key) => key.includes('\uFFFD'))) throw new Error(UNSAFE_FILTER);
  const flags = filters.flatMap((key) => (key.includes('=') ? [] : ['-c', `${key}=`]));
  // `-c` cannot express a key that contains "=". Variables can, but an old git ignores them, so check the result.
  const keysWithEquals = filters.filter((key) => key.includes('='));
  const variables = emptySettings(keysWithEquals);
  for (const key of keysWithEquals)
    if ((await git(['config', '--get', key], variables)) !== '\n') throw new Error(UNSAFE_FILTER);

  return git([...flags, ...words], variables);
}

/** The paths in the index, sorted, each ending in NUL. Listing them reads no file's content, so no filter runs. */
export function listTrackedFilesSync(cwd: string, search: ProgramSearch): Buffer | undefined {
  const program = findTrustedProgram('git', search);
  if (!program) return undefined;
  const options = { ...LIMITS, cwd, env: gitEnvironment(search.env) };
  const { status, stdout } = spawnSync(program, [...GLOBAL_FLAGS, 'ls-files', '-z'], options);
  return status === 0 ? stdout : undefined;
}

const gitEnvironment = (env: Environment): Environment => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => INHERITED.test(name))),
  ...FIXED_VARIABLES,
});

function emptySettings(keys: string[]): Environment {
  const variables = keys.flatMap((key, index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, ''],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(keys.length) };
}
