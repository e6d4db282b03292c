import { runGit } from '@helve/system';
import { modifiedAt } from '../store/disk.ts';
import type { EntryHeader } from '../store/entry.ts';
import type { Store } from '../store/store.ts';
import { type GitChange, roleOf } from './change.ts';
import { textOf } from './contents.ts';
import { isObjectId, readText, refValue, shortName } from './refs.ts';

const FAST_FORWARD = /: fast-forward$/i;
/** The reflog messages of the other commands that move a ref to a commit that exists already. */
const MOVE = /^(checkout|reset|branch|clone|fetch)\b|\((start|finish|abort)\): |^$/i;
/** A later commit contains the earlier ones, so the earliest are enough to find what is built on them. */
const MAX_COMMITS = 200;

/**
 * Why reversing a repository's changes would take back a commit that was pushed or built on, if it would. Commits that
 * were only fetched or checked out do not count. A repository that git cannot read has no such reason.
 */
export async function whyShared(
  store: Store,
  gitDir: string,
  changes: readonly GitChange[],
  { kind, time }: EntryHeader,
): Promise<string | undefined> {
  const moved = changes.filter(({ path }) => roleOf(path) === 'ref');
  const movedNames = new Set(moved.map(({ path }) => path));
  const otherRefs = async (filter: string, commits: string[]): Promise<string[]> => {
    const flags = [...new Set(commits.filter(isObjectId))].slice(0, MAX_COMMITS).map((id) => `${filter}=${id}`);
    if (flags.length === 0 || moved.length === 0) return [];
    const output = await runGit(['for-each-ref', '--format=%(refname)', ...flags], gitDir, store.gitSearch);
    return (output ?? '').split('\n').filter((name) => name && !movedNames.has(name));
  };

  // An undo makes no commit, so a redo is stopped only by a push since then.
  const isUndo = kind === 'undo';
  const { made, forwarded } = isUndo
    ? { made: [], forwarded: moved.flatMap(({ after }) => refValue(after) ?? []) }
    : newCommits(changes);
  const wasPushed = (name: string): boolean => {
    const log = `${gitDir}/logs/${name}`;
    return (readText(log) ?? '').endsWith('\tupdate by push\n') && (!isUndo || modifiedAt(log) > time);
  };
  const holders = await otherRefs('--contains', made);
  const pushed =
    holders.find((name) => name.startsWith('refs/remotes/')) ??
    (await otherRefs('--points-at', forwarded)).find(wasPushed);
  if (pushed) return `a commit was pushed to ${shortName(pushed)}`;
  return holders[0] && `${shortName(holders[0])} is built on a commit that this would take back`;
}

/** The commits that the new reflog lines name. Without a reflog, a branch's new value is taken to be newly made. */
function newCommits(changes: readonly GitChange[]): { made: string[]; forwarded: string[] } {
  const paths = new Set(changes.map(({ path }) => path));
  const made: string[] = [];
  const forwarded: string[] = [];
  for (const { path, before, after } of changes) {
    if (path.startsWith('refs/heads/') && !paths.has(`logs/${path}`)) made.push(refValue(after) ?? '');
    if (path !== 'logs/HEAD' && !path.startsWith('logs/refs/heads/')) continue;
    // A renamed branch takes its reflog with it.
    if (/\tBranch: (renamed|copied) .*\n$/.test(textOf(after) ?? '')) continue;
    const old = new Set(textOf(before)?.split('\n'));
    for (const line of textOf(after)?.split('\n') ?? []) {
      const [previous, commit = ''] = line.split(' ');
      const [, message = ''] = line.split('\t');
      if (old.has(line) || commit === previous || MOVE.test(message)) continue;
      (FAST_FORWARD.test(message) ? forwarded : made).push(commit);
    }
  }
  return { made, forwarded };
}
