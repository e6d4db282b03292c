// Decides whether a command would write git's config, by asking git about the repository where necessary.

import { isWithin } from '@helve/core/guard';
import { textsOf } from '../command/args.ts';
import { isOneOf, lookUpRow } from '../command/lookup.ts';
import type { ShellCommand } from '../command/types.ts';
import type { PolicyContext } from '../context.ts';
import { asGit, repositoryTopOf } from '../programs/git.ts';
import { parseOptions } from '../programs/options.ts';
import { CONFIG_WRITERS } from './git-config-writers.ts';

/**
 * Whether a command that is not read-only writes the user's git config or the config of the workspace's repository.
 * `earlier` lists the commands that come before it in the line.
 */
export async function writesGitConfig(
  command: ShellCommand,
  earlier: readonly ShellCommand[],
  { inspector, folders }: PolicyContext,
): Promise<boolean> {
  const { subcommand = '', args = [], cwd } = asGit(command) ?? {};
  const row = lookUpRow(CONFIG_WRITERS, subcommand);
  if (!row || cwd === undefined) return false;
  const options = parseOptions(args, row.flags ?? '');
  const top = inspector.kindOf(cwd) && repositoryTopOf(cwd, inspector);
  const isProtectedRepository =
    top !== undefined && folders.some((folder) => isWithin(top, folder) || isWithin(folder, top));
  if (!isProtectedRepository && !options.has('--global', '--system')) return false;

  const hasRef = async (pattern: string): Promise<boolean> =>
    !!(await inspector.git(['for-each-ref', '--count=1', '--format=%(refname)', pattern], cwd));
  const isAfterFetch = earlier.some((each) => isOneOf(asGit(each)?.subcommand ?? '', 'fetch pull'));
  // After a fetch, any name that is not yet a file or a revision could be a new remote branch.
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
