import { ToolError } from '@helve/core';
import type { Git } from '../git/git.ts';
import { listUntracked, readStatus, type StatusEntry } from '../git/index-file.ts';
import { fromRaw, isCovered, lineageOf, narrowTo, type RawPath } from '../git/paths.ts';
import { listOf, quotePath } from '../utils.ts';

/** Which of the repository's changes go into the commit. */
export interface Selection {
  /** Tracked paths, to take as they are on disk. */
  named: StatusEntry[];
  /** Untracked files to add. */
  added: RawPath[];
  /** Staged work that was not named, and stays out. */
  heldBack: StatusEntry[];
  /** Every tracked file that is modified on disk, whether it goes in or not. */
  modified: StatusEntry[];
}

const REFUSALS = {
  conflicted: 'These files have unresolved conflicts. Resolve them and `git add` them, then commit:',
  unknown:
    "These paths (from the repository's root) match no file. Paths are literal, and count from the working folder; for a file in a submodule, move into the submodule first:",
  overlooked:
    'Git is told to overlook changes to these files (skip-worktree or assume-unchanged). Leave them out, or ask the user:',
  ignored: 'Git ignores everything in these folders. Leave them out:',
  nested: 'These folders are repositories of their own. Leave them out, or add them with `git submodule add`:',
  displaced: 'A file has become a folder, or the reverse, so these paths must be named too:',
};

/** Matches `names` against the repository's changes. Without names, none is picked: the index stands as it is. */
export async function select(git: Git, names: ReadonlySet<RawPath> | undefined): Promise<Selection> {
  const [{ tracked, conflicted }, untracked] = await Promise.all([
    readStatus(git),
    names ? listUntracked(git, [...names]) : [],
  ]);
  refuseAny('conflicted', conflicted);
  const modified = tracked.filter(({ onDisk }) => onDisk === 'modified');
  if (!names) return { named: [], added: [], heldBack: [], modified };

  const named = tracked.filter(({ path }) => isCovered(path, names));
  const others = tracked.filter(({ path }) => !isCovered(path, names));
  const added = untracked.filter((path) => isCovered(path, names));
  const reached = new Set([...named.map(({ path }) => path), ...added].flatMap(lineageOf));
  const nested = added.filter((path) => path.endsWith('/'));
  refuseAny('nested', nested);
  const displaced = others.map(({ path }) => path).filter((path) => reached.has(path));
  refuseAny('displaced', displaced);

  const idle = [...names].filter((name) => !reached.has(name));
  const heldBack = others.filter(({ isStaged }) => isStaged);
  return { named, added: [...added, ...(await findIgnored(git, idle))], heldBack, modified };
}

/**
 * Accounts for the names that matched no change. An unchanged file is harmless. An ignored file is returned, for the
 * user to decide on. Anything else is a mistake, which must not end in a commit of just the rest.
 */
async function findIgnored(git: Git, names: readonly RawPath[]): Promise<RawPath[]> {
  if (!names.length) return [];
  const records = await git.records(['ls-files', '-z', '-v', '--cached', '--others', ...narrowTo(names)]);
  const tags = new Map(records.map((record) => [record.slice(2), record.charAt(0)]));
  const present = new Set(['', ...[...tags.keys()].flatMap(lineageOf)]);
  const tracked = new Set(['', ...[...tags].flatMap(([path, tag]) => (tag === '?' ? [] : lineageOf(path)))]);
  const where = (test: (name: RawPath) => boolean): RawPath[] => names.filter(test);

  const unknown = where((name) => !present.has(name));
  const overlooked = where((name) => /[Ssh]/.test(tags.get(name) ?? ''));
  const ignoredFolders = where((name) => !tracked.has(name) && !tags.has(name));
  refuseAny('unknown', unknown);
  refuseAny('overlooked', overlooked);
  refuseAny('ignored', ignoredFolders);
  return where((name) => tags.get(name) === '?');
}

function refuseAny(reason: keyof typeof REFUSALS, paths: readonly RawPath[]): void {
  if (paths.length) throw new ToolError(`${REFUSALS[reason]}\n${listOf(paths.map(fromRaw).map(quotePath))}`);
}
