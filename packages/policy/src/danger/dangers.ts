// What is asked about even where a wildcard rule or the mode allows the command.
import { type Part, quoted, showCommand } from '../commands/line.ts';
import { isWithin, showPath } from '../paths/places.ts';
import { asGit, type Git } from '../programs/git.ts';
import { parseOptions } from '../programs/options.ts';
import type { Scope } from '../scope.ts';
import { isAmong, nameOf, rowOf, spread } from '../shell/args.ts';
import { treesRemovedBy } from './catastrophes.ts';
import { DISCARDERS } from './git-losses.ts';

const MOST_LISTED = 12;
const HOOK_SWITCHES =
  /^(HUSKY=0|LEFTHOOK=(0|false)|(HUSKY_SKIP_HOOKS|SKIP|SKIP_SIMPLE_GIT_HOOKS|OVERCOMMIT_DISABLE)=.+|GIT_CONFIG_\w+=.*hookspath.*)$/is;

/** Why this part is dangerous, if it is. `earlier` are the parts that run before it. */
export async function dangerOf(part: Part, earlier: readonly Part[], scope: Scope): Promise<string | undefined> {
  const git = asGit(part);
  const danger = git ? (skippedHooks(part, git) ?? (await lossOf(git, earlier, scope))) : removalOf(part, scope);
  return danger && `${showCommand(part)} ${danger}`;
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

async function lossOf(
  { subcommand, args, cwd }: Git,
  earlier: readonly Part[],
  scope: Scope,
): Promise<string | undefined> {
  const { inspector } = scope;
  const row = rowOf(DISCARDERS, subcommand);
  const exists = (path: string): ReturnType<typeof inspector.kindOf> =>
    cwd === undefined ? 'file' : inspector.kindOf(inspector.realPath(path, cwd));
  const loss = row?.loss(parseOptions(spread(args), row.flags ?? ''), exists);
  if (!loss) return undefined;
  const git = async (...words: string[]): Promise<string | undefined> => cwd && inspector.git(words, cwd);
  const lists = await Promise.all(loss.probes.map((probe) => probe(git)));
  const lost = lists.flatMap((list) => list ?? []);
  if (lost.length > 0) {
    const more = lost.length > MOST_LISTED ? `, and ${lost.length - MOST_LISTED} more` : '';
    return `${loss.does}. This would be lost: ${lost.slice(0, MOST_LISTED).map(quoted).join(', ')}${more}.`;
  }
  if (loss.isAlways) return `${loss.does}.`;
  // As in `git stash && git stash drop`, an earlier command may put work in harm's way.
  const isStale = earlier.some((part) => !part.isReadOnly && movesWork(part));
  return isStale || lists.includes(undefined)
    ? `${loss.does}, and what would be lost cannot be listed beforehand.`
    : undefined;
}

function movesWork(part: Part): boolean {
  const git = asGit(part);
  return git ? isAmong(git.subcommand, 'add stash reset rm mv commit branch update-ref') : nameOf(part.args) === 'mv';
}

/** Undo keeps the workspace's files, but not the repository. */
function removalOf(part: Part, scope: Scope): string | undefined {
  if (!isAmong(nameOf(part.args), 'rm find')) return undefined;
  const trees = treesRemovedBy(part, scope, false);
  const whole = trees.find((path) => scope.folders.some((folder) => isWithin(folder, path)));
  if (whole) return `deletes all of ${whole}, which undo cannot bring back.`;
  const history = trees.find((path) => !isWithin(path, scope.tempDir) && /\/\.git(\/(objects|refs))?$/.test(path));
  if (history) return `deletes the history in ${showPath(history, scope)}, which undo cannot bring back.`;
  const unset = part.args.find(({ text, computed }) => computed && /^\$\{?\w+\}?\/\*?$/.test(text));
  return unset && `deletes from / if the variable in ${quoted(unset.text)} is empty. Write \${name:?} instead.`;
}
