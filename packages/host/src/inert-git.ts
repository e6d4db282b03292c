import { execFile } from 'node:child_process';
import type { Environment } from '@helve/system';

const GIT_LIMITS = { timeout: 10_000, killSignal: 'SIGKILL', maxBuffer: 64 * 2 ** 20 } as const;

/** Settings through which a repository could make a read-only command run a program. */
const INERT_SETTINGS: [string, string][] = [
  ['core.fsmonitor', 'false'],
  ['core.hooksPath', '/dev/null'],
  ['log.showSignature', 'false'],
  ['protocol.allow', 'never'],
];

/** The same for what only a flag turns off. A submodule has settings of its own, so its files are not looked at. */
const INERT_FLAGS: Record<string, string[]> = {
  status: ['--ignore-submodules=dirty'],
  diff: ['--ignore-submodules=dirty', '--no-ext-diff', '--no-textconv'],
  log: ['--no-ext-diff', '--no-textconv'],
  show: ['--no-ext-diff', '--no-textconv'],
};

/** What a read-only git command prints, with no hook, filter or pager run. Undefined if it fails. */
export async function inertGit(
  [command = '', ...rest]: readonly string[],
  cwd: string,
  env: Environment,
): Promise<string | undefined> {
  const settings = [...INERT_SETTINGS, ...(await disabledFilters(cwd, env))];
  return git([command, ...(INERT_FLAGS[command] ?? []), ...rest], cwd, { ...env, ...asVariables(settings) });
}

/** Git has no switch for all filters, so each configured one is emptied by name. */
async function disabledFilters(cwd: string, env: Environment): Promise<[string, string][]> {
  const pattern = String.raw`^filter\..*\.(clean|smudge|process|required)$`;
  const keys = (await git(['config', '--null', '--name-only', '--get-regexp', pattern], cwd, env)) ?? '';
  return keys.split('\0').flatMap((key) => (key ? [[key, '']] : []));
}

/** Unlike `-c key=value`, variables can carry a key that holds `=`. */
function asVariables(settings: [string, string][]): Environment {
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(settings.length) };
}

function git(args: string[], cwd: string, env: Environment): Promise<string | undefined> {
  const options = { ...GIT_LIMITS, cwd, env: { ...env, GIT_NO_LAZY_FETCH: '1', GIT_TERMINAL_PROMPT: '0' } };
  return new Promise<string | undefined>((resolve) => {
    const argv = ['--no-pager', '--no-optional-locks', ...args];
    execFile('git', argv, options, (error, stdout) => resolve(error ? undefined : stdout)).stdin?.end();
  }).catch(() => undefined);
}
