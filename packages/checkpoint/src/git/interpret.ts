import { relative } from 'node:path';
import { ABSENT, isSameState, type PathState } from '../state.ts';
import type { Store } from '../store/store.ts';
import { type GitChange, isSameGitState, refOf, roleOf } from './change.ts';
import { isCorruptCopy, textOf, withIndexEntries } from './contents.ts';
import { commonDirOf, otherWorktrees } from './folders.ts';
import { isValidRef, PACKED_REFS, parsePackedRefs, refState, refValue, UNREADABLE_TEXT } from './refs.ts';

export interface FileChange {
  before: PathState;
  after: PathState;
}

type PathChange = Omit<GitChange, 'gitDir'>;

/** Git cannot open a repository without these. Other folders are created and removed along with their files. */
const REQUIRED_FOLDERS = ['.', 'objects', 'refs'];
/** The parts of a common git folder that all worktrees share. */
const SHARED = /^(objects|refs|logs\/refs|packed-refs|config|hooks|info|shallow|lfs|reftable)(\/|$)/;

/** Converts the changes to a git folder's files into the changes that undo should reverse. */
export function interpret(
  store: Store,
  folder: string,
  files: ReadonlyMap<string, FileChange>,
  current: (path: string) => PathState,
): GitChange[] {
  const gitDir = relative(store.workspace, folder);
  const refs = refChanges(files, current);
  const isDestroyed = !isValidRef(textOf(current('HEAD'))?.trim() ?? '') || current('.').kind !== 'folder';
  const oldObjects = [...files].filter(([path, { before }]) => roleOf(path) === 'object' && before.kind !== 'absent');
  // Lost objects and a changed config together mean that the repository was removed and created again.
  const hasLostRefs = files.get('refs')?.after.kind === 'absent' || (oldObjects.length > 0 && files.has('config'));
  const wereObjectsOverwritten = oldObjects.some(([, { after }]) => after.kind !== 'absent');
  const isOtherWorktree = otherWorktrees(store, commonDirOf(folder)).includes(folder);
  const isOurs = ({ path }: PathChange): boolean =>
    !refOf(path).startsWith('refs/remotes/') && (!isOtherWorktree || SHARED.test(path));
  return [...refs, ...[...files].flatMap(([path, change]) => fileChange(path, change, wereObjectsOverwritten) ?? [])]
    .map((change) => ({
      ...change,
      gitDir,
      isDamage: change.isDamage || isDestroyed || (hasLostRefs && change.after.kind === 'absent'),
    }))
    .filter((change) => change.isDamage || isOurs(change));
}

function fileChange(path: string, change: FileChange, checksNewObjects: boolean): PathChange | undefined {
  if (change.before.kind === 'folder' && (change.after.kind === 'folder' || REQUIRED_FOLDERS.includes(path)))
    return { path, ...change, isDamage: true };
  const [before, after] = [withoutFolder(change.before), withoutFolder(change.after)];
  if (isSameState(before, after)) return undefined;
  const role = roleOf(path);
  if (role === 'ref') return undefined;
  if (role === 'object') {
    // A new object is kept, unless it is corrupt and so would make `git fsck` fail.
    const isRepair = after.kind === 'file' && isCorruptCopy(path, before);
    const isDamage = before.kind === 'absent' ? checksNewObjects && isCorruptCopy(path, after) : !isRepair;
    return isDamage ? { path, before, after, isDamage } : undefined;
  }
  if (role !== 'index')
    return { path, before, after, isDamage: after.kind === 'unrecorded' && after.why === 'unreadable' };
  const [old, now] = [withIndexEntries(before), withIndexEntries(after)];
  return isSameGitState(old, now) ? undefined : { path, before: old, after: now, isDamage: !now.entries };
}

const withoutFolder = (state: PathState): PathState => (state.kind === 'folder' ? ABSENT : state);

/** Compares refs by value, so that packing them is no change. */
function refChanges(files: ReadonlyMap<string, FileChange>, current: (path: string) => PathState): PathChange[] {
  const names = new Set([...files.keys()].filter((path) => roleOf(path) === 'ref'));
  if (names.size === 0) return [];
  const previous = (path: string): PathState => files.get(path)?.before ?? current(path);
  const packedTextOf = (state: PathState): string =>
    state.kind === 'absent' ? '' : (textOf(state) ?? UNREADABLE_TEXT);
  const packedText = packedTextOf(current(PACKED_REFS));
  const packedNow = parsePackedRefs(packedText);
  const packedBefore = names.has(PACKED_REFS) ? parsePackedRefs(packedTextOf(previous(PACKED_REFS))) : packedNow;
  // Git never removes or empties packed-refs.
  const isPackDamaged = names.has(PACKED_REFS) && (!packedText || packedNow.has(PACKED_REFS));
  if (names.has(PACKED_REFS)) for (const name of [...packedBefore.keys(), ...packedNow.keys()]) names.add(name);

  return [...names].flatMap((path) => {
    const loose = (state: PathState): string | undefined => (path === PACKED_REFS ? undefined : textOf(state)?.trim());
    const before = refState(loose(previous(path)) ?? packedBefore.get(path));
    const after = refState(loose(current(path)) ?? packedNow.get(path));
    const value = refValue(after);
    const isDamage = value === undefined ? isPackDamaged : !isValidRef(value);
    return isSameGitState(before, after) ? [] : [{ path, before, after, isDamage }];
  });
}
