// The git commands that write git's config. The sandbox keeps it read-only, so there they would half finish.
import { isWithin } from '@helve/core';
import { asGit, repositoryOf } from '../programs/git.ts';
import { type FlagList, type Options, parseOptions } from '../programs/options.ts';
import type { Scope } from '../scope.ts';
import { isAmong, rowOf, textsOf } from '../shell/args.ts';
import type { Command } from '../shell/types.ts';

interface Repository {
  /** Whether a branch that starts here would track it, as it would `origin/main`. */
  isRemoteBranch(name: string | undefined): Promise<boolean>;
  /** Whether checking this name out would make a branch for a remote one. */
  isOnlyRemote(name: string | undefined): Promise<boolean>;
  hasSettings(branches: readonly string[]): Promise<boolean>;
  isSubmodule(path: string): boolean;
  /** Whether a plain push would give the current branch its upstream, as `push.autoSetupRemote` has it do. */
  tracksOnPush(): Promise<boolean>;
}

interface ConfigWriter {
  flags?: FlagList;
  writes(options: Options, words: string[], repository: Repository): boolean | Promise<boolean>;
}

const verbs =
  (list: string): ConfigWriter['writes'] =>
  (_, [verb = '']) =>
    isAmong(verb, list);

const switching: ConfigWriter['writes'] = ({ has, dashesAt }, words, repository) => {
  if (has('--no-track', '--detach', '-d', '--orphan') || dashesAt !== undefined || words.length > 1) return false;
  if (has('-t', '--track')) return true;
  const creates = has('-b', '-B', '-c', '-C', '--create', '--force-create');
  return creates ? repository.isRemoteBranch(words[0]) : repository.isOnlyRemote(words[0]);
};

export const CONFIG_WRITERS: Readonly<Record<string, ConfigWriter>> = {
  config: { writes: ({ has }) => !has('-f', '--file') },
  remote: { writes: verbs('add remove rm rename set-url set-branches') },
  push: {
    writes: ({ has }, words, repository) =>
      has('-u', '--set-upstream') || (words.length < 2 && repository.tracksOnPush()),
  },
  pull: { writes: ({ has }) => has('--set-upstream') },
  fetch: { writes: ({ has }) => has('--set-upstream') },
  checkout: { flags: '-bB=', writes: switching },
  switch: { flags: '-cC= --create= --force-create=', writes: switching },
  branch: {
    writes({ has }, words, repository) {
      if (has('-d', '-D', '--delete')) return repository.hasSettings(words);
      if (has('-m', '-M', '-c', '-C', '-u', '-t', '--move', '--copy', '--track', '--edit-description')) return true;
      return (
        has('--set-upstream-to', '--unset-upstream') || (!has('--no-track') && repository.isRemoteBranch(words[1]))
      );
    },
  },
  worktree: {
    flags: '-bB=',
    writes: (options, [verb, , ...start], repository) => verb === 'add' && switching(options, start, repository),
  },
  submodule: {
    // Every update sets `core.worktree` anew in each submodule's config.
    writes: verbs('add init deinit update sync set-url absorbgitdirs'),
  },
  mv: { writes: (_, words, repository) => words.slice(0, -1).some(repository.isSubmodule) },
  'sparse-checkout': { writes: verbs('init set disable') },
  lfs: { writes: verbs('install uninstall') },
};

/**
 * Whether a command that is not read-only writes the user's config, or that of the workspace's repository.
 * `earlier` has the commands before it in its line.
 */
export async function writesGitConfig(
  command: Command,
  earlier: readonly Command[],
  { inspector, folders }: Scope,
): Promise<boolean> {
  const { subcommand = '', args = [], cwd } = asGit(command) ?? {};
  const row = rowOf(CONFIG_WRITERS, subcommand);
  if (!row || cwd === undefined) return false;
  const options = parseOptions(args, row.flags ?? '');
  const top = inspector.kindOf(cwd) && repositoryOf(cwd, inspector);
  const isGuarded = top !== undefined && folders.some((folder) => isWithin(top, folder) || isWithin(folder, top));
  if (!isGuarded && !options.has('--global', '--system')) return false;

  const hasRef = async (pattern: string): Promise<boolean> =>
    !!(await inspector.git(['for-each-ref', '--count=1', '--format=%(refname)', pattern], cwd));
  const isAfterFetch = earlier.some((each) => isAmong(asGit(each)?.subcommand ?? '', 'fetch pull'));
  // A fetch may bring any name that means nothing yet.
  const mayBeFetched = async (name: string): Promise<boolean> =>
    isAfterFetch &&
    !inspector.kindOf(inspector.realPath(name, cwd)) &&
    !(await inspector.git(['rev-parse', '--verify', '--quiet', name], cwd));
  const isName = (name: string | undefined): name is string => /^\w[\w./+@-]*$/.test(name ?? '');
  return row.writes(options, textsOf(options.operands), {
    isRemoteBranch: async (name) =>
      isName(name) && name.includes('/') && ((await hasRef(`refs/remotes/${name}`)) || mayBeFetched(name)),
    isOnlyRemote: async (name) =>
      isName(name) &&
      !name.endsWith('HEAD') &&
      ((await hasRef(`refs/remotes/*/${name}`)) || (!name.startsWith('origin/') && (await mayBeFetched(name)))) &&
      !(await hasRef(`refs/heads/${name}`)),
    isSubmodule: (path) => inspector.kindOf(inspector.realPath(`${path}/.git`, cwd)) === 'file',
    tracksOnPush: async () =>
      (await inspector.git(['config', '--bool', 'push.autoSetupRemote'], cwd))?.trim() === 'true' &&
      !(await inspector.git(['rev-parse', '--verify', '--quiet', '@{upstream}'], cwd)),
    async hasSettings(branches) {
      const keys = await inspector.git(['config', '--local', '--name-only', '--get-regexp', '^branch\\.'], cwd);
      return branches.some((branch) => keys?.includes(`branch.${branch}.`));
    },
  });
}
