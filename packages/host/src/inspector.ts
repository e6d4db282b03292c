import { execFile } from 'node:child_process';
import { lstatSync, readdirSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { attempt, type Environment, type Inspector } from '@helve/core/internal';

/** Linux gives up on a path after this many links. */
const MAX_LINKS = 40;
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

export function createInspector(env: Environment): Inspector {
  const home = env.HOME || homedir();
  return {
    realPath(path, cwd) {
      const expanded = path === '~' || path.startsWith('~/') ? home + path.slice(1) : path;
      return realPath(isAbsolute(expanded) ? expanded : `${cwd}/${expanded}`);
    },
    kindOf(path) {
      const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
      return stats && kindOf(stats);
    },
    entries(folder) {
      const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
      return entries.map((each) => ({ name: each.name, isFolder: each.isDirectory(), isLink: each.isSymbolicLink() }));
    },
    async git([command = '', ...rest], cwd) {
      const settings = [...INERT_SETTINGS, ...(await disabledFilters(cwd, env))];
      return git([command, ...(INERT_FLAGS[command] ?? []), ...rest], cwd, { ...env, ...asVariables(settings) });
    },
  };
}

export function kindOf(stats: Pick<Stats, 'isFile' | 'isDirectory'>): 'file' | 'folder' | 'special' {
  if (stats.isFile()) return 'file';
  return stats.isDirectory() ? 'folder' : 'special';
}

/** Goes a name at a time, as the kernel does: `link/..` is the parent of the link's target, which need not exist. */
function realPath(absolute: string): string {
  const pending = absolute.split('/').reverse();
  let resolved = '/';
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '' || name === '.') continue;
    const next = name === '..' ? dirname(resolved) : join(resolved, name);
    const target = linkTarget(next);
    if (target === undefined) {
      resolved = next;
      continue;
    }
    // The path is left at a link, so that whoever opens it gets the system's own refusal.
    if (++links > MAX_LINKS) return next;
    if (isAbsolute(target)) resolved = '/';
    pending.push(...target.split('/').reverse());
  }
  return resolved;
}

function linkTarget(path: string): string | undefined {
  return attempt(() => (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined));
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
