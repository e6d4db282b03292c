import type { Change } from '../change.ts';
import { isSameState, type PathState } from '../state.ts';

/**
 * The state of a path in a git folder. A ref is a `link` whose target is its value, whether it is loose or packed. A valid
 * index has `entries`, a hash of what it stages.
 */
export type GitState = PathState & { entries?: string };

/** Here, `path` is relative to the git folder. */
export interface GitChange extends Change {
  /** The git folder, relative to the workspace. */
  gitDir: string;
  before: GitState;
  after: GitState;
  /** Git itself would not have made this change, so it is reversed even where undo otherwise changes nothing. */
  isDamage?: boolean;
}

export interface NetGitChange extends GitChange {
  /** Someone else changed the path between two of the calls. */
  isInterleaved: boolean;
  /** The changes that it sums up, oldest first. */
  runs: GitChange[];
}

/**
 * What a path in a git folder is for.
 * - An `object` is named after its content, so it never changes.
 * - A `note` is a cache or a leftover. It is restored along with other changes, but is no reason to undo or to refuse.
 */
export type Role = 'object' | 'ref' | 'reflog' | 'index' | 'note' | 'file';

const ROLES: [Role, RegExp][] = [
  ['object', /^(objects\/([0-9a-f]{2}\/[0-9a-f]+|pack\/[^/]+-[0-9a-f]{40,}\.(?!keep)\w+)|sharedindex\.\w+)$/],
  ['object', /^(lfs|annex)\/objects\/.*[0-9a-f]{32}[^/]*$/],
  ['ref', /^(HEAD$|packed-refs$|refs\/)/],
  ['reflog', /^logs\//],
  ['index', /^index$/],
  ['note', /^(ORIG_HEAD|AUTO_MERGE|\w+_EDITMSG|info\/refs|objects\/info\/packs|gc\.log)$/],
];

export const roleOf = (path: string): Role => ROLES.find(([, pattern]) => pattern.test(path))?.[0] ?? 'file';

/** The ref that a path holds, or whose reflog it is. */
export const refOf = (path: string): string => path.replace(/^logs\//, '');

export const isSameGitState = (a: GitState, b: GitState): boolean =>
  a.entries && b.entries ? a.entries === b.entries : isSameState(a, b);

/** One change for each path, from its first state to its last. */
export function netGitChanges(changes: readonly GitChange[]): NetGitChange[] {
  const byPath = new Map<string, NetGitChange>();
  for (const change of changes) {
    const key = `${change.gitDir}\0${change.path}`;
    const earlier = byPath.get(key);
    byPath.set(key, {
      ...change,
      before: (earlier ?? change).before,
      runs: [...(earlier?.runs ?? []), change],
      isInterleaved: earlier !== undefined && (earlier.isInterleaved || !isSameGitState(earlier.after, change.before)),
    });
  }
  return [...byPath.values()].filter(({ before, after }) => !isSameGitState(before, after));
}

/** False if the changes cancel each other out, as after switching to a branch and back. */
export const hasGitEffect = (changes: readonly GitChange[]): boolean =>
  netGitChanges(changes).some(
    ({ path, isDamage }) => isDamage || path === 'logs/refs/stash' || !['note', 'reflog'].includes(roleOf(path)),
  );
