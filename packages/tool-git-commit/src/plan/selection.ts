import { quoteIfUnprintable, ToolError } from '@helve/core';
import type { Git } from '../git/git.ts';
import { listUntracked, readStatus, type StatusEntry } from '../git/index-file.ts';
import { fromRaw, isCovered, pathspecArguments, type RawPath, selfAndAncestors } from '../git/paths.ts';
import { formatList } from '../utils.ts';

/** Which of the repository's changes go into the commit. */
export interface PathSelection {
  /** Tracked paths to commit as they are on disk. */
  named: StatusEntry[];
  /** Untracked files to add. */
  added: RawPath[];
  /** Staged files that were not requested, and are left out of the commit. */
  otherStaged: StatusEntry[];
  /** Every tracked file that is modified on disk, whether or not it is committed. */
  modified: StatusEntry[];
}

const REFUSALS = {
  conflicted: 'These files have unresolved conflicts. Resolve them and `git add` them, then commit:',
  unknown:
    'These paths (relative to the repository root) match no file. Paths are literal, and relative to the working folder; for a file in a submodule, move into the submodule first:',
  assumedUnchanged:
    'Git is told to overlook changes to these files (skip-worktree or assume-unchanged). Leave them out, or ask the user:',
  ignored: 'Git ignores everything in these folders. Leave them out:',
  nested: 'These folders are repositories of their own. Leave them out, or add them with `git submodule add`:',
  typeChanged: 'A file has become a folder, or the reverse, so these paths must be named too:',
};

/** Matches `names` against the repository's changes. Without names, nothing is selected and the index is committed as is. */
export async function select(git: Git, names: ReadonlySet<RawPath> | undefined): Promise<PathSelection> {
  const [{ tracked, conflicted }, untracked] = await Promise.all([
    readStatus(git),
    names ? listUntracked(git, [...names]) : [],
  ]);
  refuseAny('conflicted', conflicted);
  const modified = tracked.filter(({ onDisk }) => onDisk === 'modified');
  if (!names) return { named: [], added: [], otherStaged: [], modified };

  const named = tracked.filter(({ path }) => isCovered(path, names));
  const others = tracked.filter(({ path }) => !isCovered(path, names));
  const added = untracked.filter((path) => isCovered(path, names));
  const reached = new Set([...named.map(({ path }) => path), ...added].flatMap(selfAndAncestors));
  const nested = added.filter((path) => path.endsWith('/'));
  refuseAny('nested', nested);
  const typeChanged = others.map(({ path }) => path).filter((path) => reached.has(path));
  refuseAny('typeChanged', typeChanged);

  const unmatched = [...names].filter((name) => !reached.has(name));
  const otherStaged = others.filter(({ isStaged }) => isStaged);
  return { named, added: [...added, ...(await checkUnmatched(git, unmatched))], otherStaged, modified };
}

/**
 * Checks the names that matched no change. An unchanged file is skipped. An ignored file is returned, so that the user
 * can decide. Anything else is an error, because committing only the remaining files would hide the mistake.
 */
async function checkUnmatched(git: Git, names: readonly RawPath[]): Promise<RawPath[]> {
  if (!names.length) return [];
  const records = await git.records(['ls-files', '-z', '-v', '--cached', '--others', ...pathspecArguments(names)]);
  const tags = new Map(records.map((record) => [record.slice(2), record.charAt(0)]));
  const present = new Set(['', ...[...tags.keys()].flatMap(selfAndAncestors)]);
  const tracked = new Set(['', ...[...tags].flatMap(([path, tag]) => (tag === '?' ? [] : selfAndAncestors(path)))]);
  const where = (test: (name: RawPath) => boolean): RawPath[] => names.filter(test);

  const unknown = where((name) => !present.has(name));
  const assumedUnchanged = where((name) => /[Ssh]/.test(tags.get(name) ?? ''));
  const ignoredFolders = where((name) => !tracked.has(name) && !tags.has(name));
  refuseAny('unknown', unknown);
  refuseAny('assumedUnchanged', assumedUnchanged);
  refuseAny('ignored', ignoredFolders);
  return where((name) => tags.get(name) === '?');
}

function refuseAny(reason: keyof typeof REFUSALS, paths: readonly RawPath[]): void {
  if (paths.length)
    throw new ToolError(`${REFUSALS[reason]}\n${formatList(paths.map(fromRaw).map(quoteIfUnprintable))}`);
}
