import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { runGit } from '@helve/system';
import { readState, statsOf } from '../observe.ts';
import { ABSENT, UNRECORDED_REASONS } from '../state.ts';
import type { EntryHeader } from '../store/entry.ts';
import { hashOnly, inMemory, readBytes } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import {
  type GitChange,
  type GitState,
  isSameGitState,
  type NetGitChange,
  netGitChanges,
  refOf,
  roleOf,
} from './change.ts';
import { isLinked, linkName } from './contents.ts';
import { blockingParent, commonDirOf, isFolder, otherWorktrees, pathIn } from './folders.ts';
import { hashIndexEntries } from './index-entries.ts';
import { withoutStaging } from './index-merge.ts';
import { createRefReader, isObjectId, readText, refState, refValue, shortName } from './refs.ts';
import { whyShared } from './shared-commits.ts';

export interface GitPlan {
  /** The steps of a forced run. `before` is the path's current state, and `after` is the state to restore. */
  steps: GitChange[];
  /** What requires `force`, and what even a forced run does not change, each with the reason. */
  conflicts: Map<string, string>;
  skipped: Map<string, string>;
}

/** A change, with the current state of its path. */
type Candidate = NetGitChange & { folder: string; now: GitState };

const MAX_CHECKED_IDS = 500;

/** Plans how to reverse an entry's changes to git. It changes nothing, and runs git only if a ref is to move. */
export async function planGit(store: Store, changes: readonly GitChange[], header: EntryHeader): Promise<GitPlan> {
  const plan: GitPlan = { steps: [], conflicts: new Map(), skipped: new Map() };
  const newFolders = findNewFolders(changes);
  const repositories = new Map<string, Candidate[]>();
  const currentState = createStateReader();
  for (const gitDir of newFolders) {
    if (isFolder(resolve(store.workspace, gitDir))) plan.skipped.set(gitDir, 'a repository is never removed');
  }
  for (const change of netGitChanges(changes)) {
    if (newFolders.has(change.gitDir)) continue;
    const folder = resolve(store.workspace, change.gitDir);
    const candidates = repositories.get(commonDirOf(folder)) ?? [];
    candidates.push({ ...change, folder, now: currentState(folder, change) });
    repositories.set(commonDirOf(folder), candidates);
  }
  for (const [commonDir, candidates] of repositories) await planRepository(store, commonDir, candidates, header, plan);
  return plan;
}

/** The git folders that had no HEAD before the changes. */
function findNewFolders(changes: readonly GitChange[]): Set<string> {
  const heads = changes.filter(({ path }) => path === 'HEAD');
  const first = new Map(heads.toReversed().map(({ gitDir, before }) => [gitDir, before]));
  return new Set([...first].flatMap(([gitDir, before]) => (before.kind === 'absent' ? gitDir : [])));
}

/** Refs, HEAD and the index only make sense together. If one must stay, they all do, and only damage is repaired. */
async function planRepository(
  store: Store,
  commonDir: string,
  all: Candidate[],
  header: EntryHeader,
  plan: GitPlan,
): Promise<void> {
  const elsewhere = new Set(otherWorktrees(store, commonDir).flatMap(branchesInUse));
  const pending = all.filter((change) => {
    const { gitDir, path, before, now, isDamage } = change;
    if (isSameGitState(now, before)) return false;
    const unknown = (isDamage ? [before] : [before, now]).find((state) => state.kind === 'unrecorded');
    if (unknown) plan.skipped.set(`${gitDir}/${path}`, UNRECORDED_REASONS[unknown.why]);
    const isElsewhere = elsewhere.has(refOf(path)) && !isDamage;
    if (isElsewhere) plan.skipped.set(`${gitDir}/${refOf(path)}`, 'checked out in another worktree');
    return !unknown && !isElsewhere;
  });

  const reason =
    whyRefsMustStay(pending, elsewhere) ??
    (await whyShared(store, commonDir, pending, header)) ??
    (await whyMissing(store, commonDir, pending));
  if (reason) {
    const name = relative(store.workspace, commonDir);
    plan.conflicts.set(name, `${reason}; --force restores only the files, as uncommitted changes`);
    plan.skipped.set(name, `${reason}, so the branches, HEAD and the index stay as they are`);
  }
  for (const change of pending) {
    const { gitDir, path, before, now, isDamage } = change;
    const role = roleOf(path);
    const isAsLeft = role === 'object' || isUntouched(change);
    if (reason && !(isDamage && isAsLeft)) continue;
    if (!isAsLeft && (role === 'reflog' || role === 'note')) continue;
    const merged = !isAsLeft && role === 'index' ? mergeIndex(change) : undefined;
    if (!isAsLeft && !merged) plan.conflicts.set(`${gitDir}/${path}`, 'changed since');
    plan.steps.push({ gitDir, path, before: now, after: merged ?? before, isDamage: isDamage && isAsLeft });
  }
}

/** The current index without what the changes staged, unless someone else has staged the same paths. */
function mergeIndex({ folder, now, runs }: Candidate): GitState | undefined {
  if (now.kind !== 'file' || !now.entries) return undefined;
  const bytesOf = (state: GitState): Buffer | undefined => (state.kind === 'file' ? readBytes(state) : undefined);
  const versions = runs.map(({ before, after }) => ({ before: bytesOf(before), after: bytesOf(after) }));
  const merged = withoutStaging(readFileSync(`${folder}/index`), versions);
  return merged && { ...now, ...inMemory(merged), entries: hashIndexEntries(merged) };
}

const isUntouched = ({ now, after, isInterleaved }: Candidate): boolean => !isInterleaved && isSameGitState(now, after);

function whyRefsMustStay(pending: Candidate[], elsewhere: ReadonlySet<string>): string | undefined {
  for (const change of pending) {
    const { path, before, isDamage } = change;
    if (path.startsWith('reftable/') && !isDamage) return 'undo cannot move refs in the reftable format';
    // The stash's reflog is the list of stashes.
    const isRef = roleOf(path) === 'ref' || path === 'logs/refs/stash';
    if (isRef && !isUntouched(change)) return `someone else has moved ${shortName(refOf(path))}`;
    const branch = path === 'HEAD' && !isDamage && refValue(before)?.replace('ref: ', '');
    if (branch && elsewhere.has(branch)) return `${shortName(branch)} is checked out in another worktree`;
  }
  return undefined;
}

/** A `git gc` outside any turn can remove a commit that only the history of checkpoints refers to. */
async function whyMissing(store: Store, gitDir: string, pending: Candidate[]): Promise<string | undefined> {
  // Git cannot answer until the damage is repaired.
  if (pending.some(({ isDamage }) => isDamage)) return undefined;
  const ids = [...new Set(pending.flatMap(({ before }) => refValue(before) ?? []))].filter(isObjectId);
  if (ids.length === 0) return undefined;
  const found = await runGit(
    ['rev-list', '--no-walk', ...ids.slice(0, MAX_CHECKED_IDS), '--'],
    gitDir,
    store.gitSearch,
  );
  if (found !== undefined) return undefined;
  const isReadable = (await runGit(['rev-parse', '--git-dir'], gitDir, store.gitSearch)) !== undefined;
  if (isReadable) return 'git cannot find a commit that a ref would point to';
  return pending.some(({ path }) => path === 'config') ? undefined : 'git cannot read the repository';
}

/** The branch that a worktree has checked out, and the one that it is rebasing. */
const branchesInUse = (gitDir: string): string[] =>
  ['HEAD', 'rebase-merge/head-name', 'rebase-apply/head-name'].flatMap(
    (name) => /refs\/\S+/.exec(readText(`${gitDir}/${name}`) ?? '')?.[0] ?? [],
  );

function createStateReader(): (folder: string, change: GitChange) => GitState {
  const refReaders = new Map<string, ReturnType<typeof createRefReader>>();
  return (folder, { path, before }) => {
    const absolute = pathIn(folder, path);
    if (blockingParent(absolute)) return ABSENT;
    if (roleOf(path) === 'ref' && before.kind !== 'folder') {
      const read = refReaders.get(folder) ?? createRefReader(folder);
      refReaders.set(folder, read);
      return refState(read(path));
    }
    if (isFolder(absolute) && before.kind !== 'folder') return ABSENT;
    const stats = statsOf(absolute);
    if (isLinked(before) && typeof stats === 'object') return { ...before, hash: linkName(stats) };
    const state = readState(absolute, Number.POSITIVE_INFINITY, hashOnly);
    return path === 'index' && state.kind === 'file'
      ? { ...state, entries: hashIndexEntries(readFileSync(absolute)) }
      : state;
  };
}
