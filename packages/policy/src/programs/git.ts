// Parses git's global options, to find the subcommand and the folder that it runs in.

import { join } from 'node:path';
import type { Inspector } from '@helve/core/guard';
import { programName, textsOf } from '../command/args.ts';
import type { ShellArg, ShellCommand } from '../command/types.ts';
import { parseOptions } from './options.ts';

export interface GitCommand {
  subcommand: string;
  args: readonly ShellArg[];
  /** The folder that git runs in, after applying `-C`. Undefined if the folder or the repository is not known. */
  cwd: string | undefined;
  /** What `-c` sets, as `key=value`. */
  settings: readonly string[];
  /** False if a computed argument or a glob could change which word is the subcommand. */
  isSubcommandKnown: boolean;
  /** True if no global option can make git run other code. */
  hasSafeOptions: boolean;
}

const SAFE_FLAGS =
  '-Pv -Cc= --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --no-advice --version';
const OTHER_FLAGS = '--git-dir= --work-tree= --namespace= --config-env= --attr-source= --exec-path? --bare';
const SAFE_SETTING =
  /^((color|advice|column)\.[\w.]+|user\.(name|email)|core\.(quotepath|abbrev|autocrlf|filemode)|init\.defaultbranch|diff\.(renames|algorithm|noprefix|context)|log\.(date|decorate)|pull\.(rebase|ff)|merge\.(conflictstyle|ff)|rebase\.auto(squash|stash)|gc\.auto)(=|$)|^(commit|tag)\.gpgsign=false$|^(core\.(pager|editor)|sequence\.editor|pager\.\w+)=(cat|true|false|:|)$/i;

export function parseGit({ args: all, cwd, variables }: ShellCommand): GitCommand {
  const { operands, valuesOf, has } = parseOptions(all.slice(1), `${SAFE_FLAGS} ${OTHER_FLAGS}`, true);
  const [subcommand, ...args] = operands;
  const globals = all.slice(1, all.length - operands.length);
  const settings = textsOf(valuesOf('-c', '--config-env'));
  const isElsewhere =
    has('--git-dir', '--work-tree') || variables.some(({ name }) => /^GIT_(DIR|WORK_TREE)$/.test(name));
  let folder = isElsewhere ? undefined : cwd;
  for (const { text, computed } of valuesOf('-C')) {
    // The path is not normalised, because `link/..` must be resolved through the file system.
    folder = computed ? undefined : text.startsWith('/') && !isElsewhere ? text : folder && `${folder}/${text}`;
  }
  return {
    subcommand: subcommand?.text ?? '',
    args,
    cwd: folder,
    settings,
    isSubcommandKnown:
      !subcommand?.computed && !subcommand?.matches && !globals.some((arg) => arg.matches || arg.computed?.maySplit),
    hasSafeOptions: parseOptions(globals, SAFE_FLAGS).isUnderstood && settings.every((each) => SAFE_SETTING.test(each)),
  };
}

export const asGit = (command: ShellCommand): GitCommand | undefined =>
  programName(command.args) === 'git' ? parseGit(command) : undefined;

/** The root of the working tree that contains this folder. */
export function repositoryTopOf(folder: string, inspector: Inspector): string | undefined {
  for (let at = inspector.realPath(folder, '/'); ; at = join(at, '..')) {
    if (inspector.kindOf(join(at, '.git'))) return at;
    if (at === '/') return undefined;
  }
}
