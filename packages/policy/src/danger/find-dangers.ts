// Finds the commands that need approval even when a wildcard rule or the mode allows them.

import { limitList } from '@helve/core';
import type { Inspector } from '@helve/core/guard';
import { programName, withGlobMatches } from '../command/args.ts';
import { isOneOf, lookUpRow } from '../command/lookup.ts';
import type { ShellCommand } from '../command/types.ts';
import type { PolicyCallContext } from '../context.ts';
import { displayCommand, inlineCode } from '../format.ts';
import { asGit, type GitCommand } from '../programs/git.ts';
import { parseOptions } from '../programs/options.ts';
import { DESTRUCTIVE_SUBCOMMANDS } from './destructive-git.ts';
import { describePermanentDeletion } from './permanent-deletions.ts';

const MAX_LISTED = 12;
const MAX_GIT_QUERIES = 40;
const HOOK_DISABLING_VARIABLES =
  /^(HUSKY=0|LEFTHOOK=(0|false)|(HUSKY_SKIP_HOOKS|SKIP|SKIP_SIMPLE_GIT_HOOKS|OVERCOMMIT_DISABLE)=.+|GIT_CONFIG_\w+=.*hookspath.*)$/is;

/** Maps each dangerous command in a line to a sentence that explains the danger. */
export async function findDangers(
  commands: readonly ShellCommand[],
  context: PolicyCallContext,
): Promise<Map<ShellCommand, string>> {
  const dangers = new Map<ShellCommand, string>();
  let queryCount = 0;
  let isStale = false;
  const inspector: Inspector = {
    ...context.inspector,
    git: async (args, cwd) => (++queryCount > MAX_GIT_QUERIES ? undefined : context.inspector.git(args, cwd)),
  };
  for (const command of commands) {
    const git = asGit(command);
    const danger = git
      ? (describeSkippedHooks(command, git) ?? (await describeGitLoss(git, isStale, inspector)))
      : describePermanentDeletion(command, context);
    if (danger) dangers.set(command, `${displayCommand(command)} ${danger}`);
    isStale ||= invalidatesQueries(command, git);
  }
  return dangers;
}

/**
 * Whether the command can change what a later one would discard, as in `git stash && git stash drop`. Queries run
 * before the line does, so they would miss that change.
 */
function invalidatesQueries({ args }: ShellCommand, git: GitCommand | undefined): boolean {
  if (args.some(({ text }) => text.endsWith('.gitignore'))) return true;
  if (!git) return programName(args) === 'mv';
  if (git.subcommand === 'checkout') return !git.args.some(({ text }) => text === '.' || text === '--');
  return isOneOf(git.subcommand, 'add stash reset rm mv commit branch update-ref switch');
}

function describeSkippedHooks(
  { variables }: ShellCommand,
  { subcommand, args, settings }: GitCommand,
): string | undefined {
  if (!isOneOf(subcommand, 'commit push merge pull rebase am')) return undefined;
  const { has } = parseOptions(args, '-mFCct= -Su? --message= --file= --author= --date=');
  const skips =
    has('--no-verify') ||
    (subcommand === 'commit' && has('-n')) ||
    settings.some((setting) => /^core\.hookspath/i.test(setting)) ||
    variables.some(({ name, value }) => HOOK_DISABLING_VARIABLES.test(`${name}=${value.text}`));
  return skips ? "skips the repository's hooks." : undefined;
}

async function describeGitLoss(
  { subcommand, args, cwd }: GitCommand,
  isStale: boolean,
  inspector: Inspector,
): Promise<string | undefined> {
  const row = lookUpRow(DESTRUCTIVE_SUBCOMMANDS, subcommand);
  const exists = (path: string): boolean => cwd === undefined || !!inspector.kindOf(inspector.realPath(path, cwd));
  const loss = row?.loss(parseOptions(withGlobMatches(args), row.flags ?? ''), exists);
  if (!loss) return undefined;
  const git = async (...words: string[]): Promise<string | undefined> => cwd && inspector.git(words, cwd);
  const lists = await Promise.all(loss.queries.map((query) => query(git)));
  const lost = lists.flatMap((list) => list ?? []);
  if (lost.length > 0)
    return `${loss.description}. This would be lost: ${limitList(lost, MAX_LISTED, inlineCode).join(', ')}.`;
  if (loss.alwaysAsks) return `${loss.description}.`;
  return isStale || lists.includes(undefined)
    ? `${loss.description}, and what would be lost cannot be listed beforehand.`
    : undefined;
}
