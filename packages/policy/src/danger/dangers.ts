// What is asked about even where a wildcard rule or the mode allows the command.
import { limitList } from '@helve/core';
import type { Inspector } from '@helve/core/guard';
import { type Part, quoted, showCommand } from '../commands/line.ts';
import { asGit, type Git } from '../programs/git.ts';
import { parseOptions } from '../programs/options.ts';
import type { CallScope } from '../scope.ts';
import { isAmong, nameOf, rowOf, spread } from '../shell/args.ts';
import { fileLossOf } from './file-losses.ts';
import { DISCARDERS } from './git-losses.ts';

const MOST_LISTED = 12;
const MOST_PROBES = 40;
const HOOK_SWITCHES =
  /^(HUSKY=0|LEFTHOOK=(0|false)|(HUSKY_SKIP_HOOKS|SKIP|SKIP_SIMPLE_GIT_HOOKS|OVERCOMMIT_DISABLE)=.+|GIT_CONFIG_\w+=.*hookspath.*)$/is;

/** Why each dangerous part of a line is so. */
export async function findDangers(parts: readonly Part[], scope: CallScope): Promise<Map<Part, string>> {
  const dangers = new Map<Part, string>();
  let probes = 0;
  let isStale = false;
  const inspector: Inspector = {
    ...scope.inspector,
    git: async (args, cwd) => (++probes > MOST_PROBES ? undefined : scope.inspector.git(args, cwd)),
  };
  for (const part of parts) {
    const git = asGit(part);
    const danger = git
      ? (skippedHooks(part, git) ?? (await gitLossOf(git, isStale, inspector)))
      : fileLossOf(part, scope);
    if (danger) dangers.set(part, `${showCommand(part)} ${danger}`);
    isStale ||= outdatesProbes(part, git);
  }
  return dangers;
}

/** As in `git stash && git stash drop`, a command may put work in the way of a later one. */
function outdatesProbes({ args }: Part, git: Git | undefined): boolean {
  if (args.some(({ text }) => text.endsWith('.gitignore'))) return true;
  if (!git) return nameOf(args) === 'mv';
  if (git.subcommand === 'checkout') return !git.args.some(({ text }) => text === '.' || text === '--');
  return isAmong(git.subcommand, 'add stash reset rm mv commit branch update-ref switch');
}

function skippedHooks({ variables }: Part, { subcommand, args, settings }: Git): string | undefined {
  if (!isAmong(subcommand, 'commit push merge pull rebase am')) return undefined;
  const { has } = parseOptions(args, '-mFCct= -Su? --message= --file= --author= --date=');
  const skips =
    has('--no-verify') ||
    (subcommand === 'commit' && has('-n')) ||
    settings.some((setting) => /^core\.hookspath/i.test(setting)) ||
    variables.some(({ name, value }) => HOOK_SWITCHES.test(`${name}=${value.text}`));
  return skips ? "skips the repository's hooks." : undefined;
}

async function gitLossOf(
  { subcommand, args, cwd }: Git,
  isStale: boolean,
  inspector: Inspector,
): Promise<string | undefined> {
  const row = rowOf(DISCARDERS, subcommand);
  const exists = (path: string): boolean => cwd === undefined || !!inspector.kindOf(inspector.realPath(path, cwd));
  const loss = row?.loss(parseOptions(spread(args), row.flags ?? ''), exists);
  if (!loss) return undefined;
  const git = async (...words: string[]): Promise<string | undefined> => cwd && inspector.git(words, cwd);
  const lists = await Promise.all(loss.probes.map((probe) => probe(git)));
  const lost = lists.flatMap((list) => list ?? []);
  if (lost.length > 0) return `${loss.does}. This would be lost: ${limitList(lost, MOST_LISTED, quoted).join(', ')}.`;
  if (loss.isAlways) return `${loss.does}.`;
  return isStale || lists.includes(undefined)
    ? `${loss.does}, and what would be lost cannot be listed beforehand.`
    : undefined;
}
