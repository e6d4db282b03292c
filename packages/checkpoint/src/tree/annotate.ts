// Adds to a command's changes what undo and authorship need to know, and a comparison of states does not show.
import { readdirSync } from 'node:fs';
import { attempt } from '@helve/system';
import { type Change, createdFile } from '../change.ts';
import type { GitChange } from '../git/change.ts';
import { statsOf } from '../observe.ts';
import { createPacer } from '../pacer.ts';
import type { Changes } from '../store/history.ts';
import type { Store } from '../store/store.ts';
import { createNameTest } from './naming.ts';
import type { TreeNode } from './node.ts';
import { TICK_MS } from './stamp.ts';

export interface FinishedCommand {
  /** Undefined if it is not known. */
  text: string | undefined;
  since: number;
  /** The paths that have no saved copy, and that the command could write. */
  writableUnsaved: readonly string[];
}

/** The most entries of folders that are too large to save that are listed after one command. */
const MAX_LISTED = 200_000;

export async function annotate(
  store: Store,
  roots: ReadonlyMap<string, TreeNode>,
  { changes, git }: Changes,
  { text, since, writableUnsaved }: FinishedCommand,
): Promise<Change[]> {
  const isNamed = text === undefined ? () => true : createNameTest(text);
  const isStashMove = movesStash(git, text) || undefined;
  const isCheckout = git.some(({ path }) => path === 'HEAD' || path === 'logs/HEAD') || undefined;
  const originals = findOriginals(store, roots, changes, isNamed);
  const changedFolder = changes.some(createdFile) ? await findChangedFolder(writableUnsaved, since) : undefined;
  return changes.map((change) => {
    const created = createdFile(change);
    return {
      ...change,
      isUnnamed: !isNamed(change.path) || undefined,
      isStashMove,
      isCheckout,
      copyOf: created && originals.get(created.hash),
      mayComeFrom: created && changedFolder && store.relative(changedFolder),
    };
  });
}

const movesStash = (git: readonly GitChange[], command = ''): boolean =>
  git.some(({ path }) => path === 'refs/stash') || /\bstash\s+apply\b/.test(command);

/** The files that the command named and left unchanged, and that equal a new file: their paths, by hash. */
function findOriginals(
  store: Store,
  roots: ReadonlyMap<string, TreeNode>,
  changes: readonly Change[],
  isNamed: (path: string) => boolean,
): Map<string, string> {
  const hashes = new Set(changes.flatMap((change) => (change.isIgnored ? [] : (createdFile(change)?.hash ?? []))));
  const changed = new Set(changes.map(({ path }) => path));
  const originals = new Map<string, string>();
  const folders = [...roots.values()];
  for (let parent = folders.pop(); parent && hashes.size > 0; parent = folders.pop()) {
    for (const [absolute, node] of parent.folder?.children ?? []) {
      if (node.isIgnored) continue;
      if (node.folder) folders.push(node);
      if (node.state.kind !== 'file' || !hashes.has(node.state.hash)) continue;
      const path = store.relative(absolute);
      if (!changed.has(path) && isNamed(path)) originals.set(node.state.hash, path);
    }
  }
  return originals;
}

/** A folder at or below these paths that has gained or lost an entry since that time. */
async function findChangedFolder(paths: readonly string[], since: number): Promise<string | undefined> {
  const pace = createPacer();
  const queue = [...paths];
  let listed = 0;
  for (const path of queue) {
    const stats = statsOf(path);
    if (typeof stats === 'string' || !stats.isDirectory()) continue;
    if (stats.ctimeMs >= since - TICK_MS) return path;
    const entries = listed < MAX_LISTED ? (attempt(() => readdirSync(path, { withFileTypes: true })) ?? []) : [];
    listed += entries.length;
    for (const entry of entries) if (entry.isDirectory()) queue.push(`${path}/${entry.name}`);
    await pace();
  }
  return undefined;
}
