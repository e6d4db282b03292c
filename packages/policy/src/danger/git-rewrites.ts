// The git commands that rewrite tracked files. Git goes on past one that the sandbox holds, and leaves it stale.

import { join } from 'node:path';
import { isWithin } from '@helve/core';
import { asGit, repositoryOf } from '../programs/git.ts';
import { type Options, parseOptions } from '../programs/options.ts';
import type { Scope } from '../scope.ts';
import { rowOf, textsOf } from '../shell/args.ts';
import type { Command } from '../shell/types.ts';

/** Gives the arguments for `git diff` that name what it rewrites, from the commit that it was given. */
type Range = (commit: string, options: Options) => string[] | undefined;

const FLAGS = '-bBcCsX= --create= --force-create= --message= --strategy= --strategy-option=';

const fromHead: Range = (commit) => ['HEAD', commit];
const ownChanges: Range = (commit) => [`${commit}^`, commit];

const RANGES: Readonly<Record<string, Range>> = {
  checkout: (commit, options) => (options.operands.length === 1 ? fromHead(commit, options) : undefined),
  switch: fromHead,
  rebase: fromHead,
  reset: (commit, options) => (options.has('--hard', '--merge', '--keep') ? fromHead(commit, options) : undefined),
  merge: (commit) => [`HEAD...${commit}`],
  'cherry-pick': (commit, options) => (commit.includes('..') ? [commit] : ownChanges(commit, options)),
  revert: ownChanges,
};

/** A hook, or a file under a `Read` deny rule, that the command would have to rewrite. */
export async function heldFileRewrittenBy(command: Command, { inspector, rules }: Scope): Promise<string | undefined> {
  const { subcommand = '', args = [], cwd } = asGit(command) ?? {};
  const rangeOf = rowOf(RANGES, subcommand);
  const top = rangeOf && cwd !== undefined && inspector.kindOf(cwd) && repositoryOf(cwd, inspector);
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
    .find((path) => hooks.some((folder) => isWithin(path, folder)) || rules.forPath('deny', 'read', [path]).length > 0);
}
