// Detects git commands that would rewrite a tracked file which the sandbox locks. Git would skip that file and
// continue, leaving it out of date.

import { join } from 'node:path';
import { isInAny, isWithin } from '@helve/core/guard';
import { textsOf } from '../command/args.ts';
import { lookUpRow } from '../command/lookup.ts';
import type { ShellCommand } from '../command/types.ts';
import type { PolicyContext } from '../context.ts';
import { asGit, repositoryTopOf } from '../programs/git.ts';
import { type ParsedOptions, parseOptions } from '../programs/options.ts';

/** Given the command's commit argument, returns the `git diff` arguments that list the files it rewrites. */
type DiffRange = (commit: string, options: ParsedOptions) => string[] | undefined;

const FLAGS = '-bBcCsX= --create= --force-create= --message= --strategy= --strategy-option=';

const fromHead: DiffRange = (commit) => ['HEAD', commit];
const ownChanges: DiffRange = (commit) => [`${commit}^`, commit];

const DIFF_RANGES: Readonly<Record<string, DiffRange>> = {
  checkout: (commit, options) => (options.operands.length === 1 ? fromHead(commit, options) : undefined),
  switch: fromHead,
  rebase: fromHead,
  reset: (commit, options) => (options.has('--hard', '--merge', '--keep') ? fromHead(commit, options) : undefined),
  merge: (commit) => [`HEAD...${commit}`],
  'cherry-pick': (commit, options) => (commit.includes('..') ? [commit] : ownChanges(commit, options)),
  revert: ownChanges,
};

/** A hook, or a file under a `Read` deny rule, that the command would have to rewrite. */
export async function lockedFileRewrittenBy(
  command: ShellCommand,
  { inspector, rules }: PolicyContext,
): Promise<string | undefined> {
  const { subcommand = '', args = [], cwd } = asGit(command) ?? {};
  const rangeOf = lookUpRow(DIFF_RANGES, subcommand);
  const top = rangeOf && cwd !== undefined && inspector.kindOf(cwd) && repositoryTopOf(cwd, inspector);
  if (!top) return undefined;
  const options = parseOptions(args, `${FLAGS}${subcommand === 'merge' ? ' -m=' : ''}`);
  const [commit] = textsOf(options.operands).map((word) => (word === '-' ? '@{-1}' : word));
  const range = commit && !commit.startsWith('-') && rangeOf(commit, options);
  if (!range) return undefined;

  const listOf = async (...words: string[]): Promise<string[]> =>
    (await inspector.git(words, top))?.split('\0').filter(Boolean) ?? [];
  const hooks = (await listOf('config', '--null', '--get-all', 'core.hooksPath'))
    .map((folder) => inspector.realPath(folder, top))
    .filter((folder) => folder !== top && isWithin(folder, top));
  if (hooks.length === 0 && !rules.paths.deny.some(({ access }) => access === 'read')) return undefined;
  const changed = await listOf('diff', '--name-only', '--no-renames', '-z', ...range, '--');
  return changed
    .map((name) => join(top, name))
    .find((path) => isInAny(path, hooks) || rules.forPath('deny', 'read', [path]).length > 0);
}
