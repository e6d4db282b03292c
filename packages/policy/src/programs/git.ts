// Sees through git's global options.

import type { Inspector } from '@helve/core/guard';
import { findRepositoryTop } from '@helve/system';
import { nameOf, textsOf } from '../shell/args.ts';
import type { Arg, Command } from '../shell/types.ts';
import { parseOptions } from './options.ts';

export interface Git {
  subcommand: string;
  args: readonly Arg[];
  /** Where it runs, after `-C`. Undefined if that, or which repository it works on, is not known. */
  cwd: string | undefined;
  /** What `-c` sets, as `key=value`. */
  settings: readonly string[];
  /** It is known which word is the subcommand. */
  isClear: boolean;
  /** No global option can make it run other code. */
  isPlain: boolean;
}

const PLAIN_FLAGS =
  '-Pv -Cc= --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --no-advice --version';
const OTHER_FLAGS = '--git-dir= --work-tree= --namespace= --config-env= --attr-source= --exec-path? --bare';
const PLAIN_SETTING =
  /^((color|advice|column)\.[\w.]+|user\.(name|email)|core\.(quotepath|abbrev|autocrlf|filemode)|init\.defaultbranch|diff\.(renames|algorithm|noprefix|context)|log\.(date|decorate)|pull\.(rebase|ff)|merge\.(conflictstyle|ff)|rebase\.auto(squash|stash)|gc\.auto)(=|$)|^(commit|tag)\.gpgsign=false$|^(core\.(pager|editor)|sequence\.editor|pager\.\w+)=(cat|true|false|:|)$/i;

export function parseGit({ args: all, cwd, variables }: Command): Git {
  const { operands, valuesOf, has } = parseOptions(all.slice(1), `${PLAIN_FLAGS} ${OTHER_FLAGS}`, true);
  const [subcommand, ...args] = operands;
  const globals = all.slice(1, all.length - operands.length);
  const settings = textsOf(valuesOf('-c', '--config-env'));
  const isElsewhere =
    has('--git-dir', '--work-tree') || variables.some(({ name }) => /^GIT_(DIR|WORK_TREE)$/.test(name));
  let folder = isElsewhere ? undefined : cwd;
  for (const { text, computed } of valuesOf('-C')) {
    // Joined without tidying, since `link/..` is for the system to resolve.
    folder = computed ? undefined : text.startsWith('/') && !isElsewhere ? text : folder && `${folder}/${text}`;
  }
  return {
    subcommand: subcommand?.text ?? '',
    args,
    cwd: folder,
    settings,
    isClear:
      !subcommand?.computed && !subcommand?.matches && !globals.some((arg) => arg.matches || arg.computed?.maySplit),
    isPlain: parseOptions(globals, PLAIN_FLAGS).isUnderstood && settings.every((each) => PLAIN_SETTING.test(each)),
  };
}

export const asGit = (command: Command): Git | undefined =>
  nameOf(command.args) === 'git' ? parseGit(command) : undefined;

/** The top of the working tree that holds this folder. */
export function repositoryOf(folder: string, inspector: Inspector): string | undefined {
  return findRepositoryTop(inspector.realPath(folder, '/'), (path) => inspector.kindOf(path));
}
