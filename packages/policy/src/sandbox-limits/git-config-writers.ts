// The git subcommands that can write git's config. The config is read-only in the sandbox, so they would fail partway
// through.

import { isOneOf } from '../command/lookup.ts';
import type { FlagList, ParsedOptions } from '../programs/options.ts';

interface RepositoryQueries {
  /** Whether the name is a remote branch such as `origin/main`, which a new branch created from it would track. */
  isRemoteBranch(name: string | undefined): Promise<boolean>;
  /** Whether the branch exists only on a remote, so that checking it out creates a tracking branch. */
  isOnlyRemote(name: string | undefined): Promise<boolean>;
  hasSettings(branches: readonly string[]): Promise<boolean>;
  isSubmodule(path: string): boolean;
  /** Whether a plain push would set the current branch's upstream, because `push.autoSetupRemote` is on. */
  tracksOnPush(): Promise<boolean>;
}

interface ConfigWriter {
  flags?: FlagList;
  writes(options: ParsedOptions, words: string[], repository: RepositoryQueries): boolean | Promise<boolean>;
}

const actionIn =
  (list: string): ConfigWriter['writes'] =>
  (_, [verb = '']) =>
    isOneOf(verb, list);

const switchWritesConfig: ConfigWriter['writes'] = ({ has, dashesAt }, words, repository) => {
  if (has('--no-track', '--detach', '-d', '--orphan') || dashesAt !== undefined || words.length > 1) return false;
  if (has('-t', '--track')) return true;
  const creates = has('-b', '-B', '-c', '-C', '--create', '--force-create');
  return creates ? repository.isRemoteBranch(words[0]) : repository.isOnlyRemote(words[0]);
};

export const CONFIG_WRITERS: Readonly<Record<string, ConfigWriter>> = {
  config: { writes: ({ has }) => !has('-f', '--file') },
  remote: { writes: actionIn('add remove rm rename set-url set-branches') },
  push: {
    writes: ({ has }, words, repository) =>
      has('-u', '--set-upstream') || (words.length < 2 && repository.tracksOnPush()),
  },
  pull: { writes: ({ has }) => has('--set-upstream') },
  fetch: { writes: ({ has }) => has('--set-upstream') },
  checkout: { flags: '-bB=', writes: switchWritesConfig },
  switch: { flags: '-cC= --create= --force-create=', writes: switchWritesConfig },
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
    writes: (options, [verb, , ...start], repository) =>
      verb === 'add' && switchWritesConfig(options, start, repository),
  },
  submodule: {
    // Every update rewrites `core.worktree` in each submodule's config.
    writes: actionIn('add init deinit update sync set-url absorbgitdirs'),
  },
  mv: { writes: (_, words, repository) => words.slice(0, -1).some(repository.isSubmodule) },
  'sparse-checkout': { writes: actionIn('init set disable') },
  lfs: { writes: actionIn('install uninstall') },
};
