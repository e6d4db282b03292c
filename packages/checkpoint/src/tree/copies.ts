import { type Change, createdFile } from '../change.ts';
import type { Store } from '../store/store.ts';
import type { TreeNode } from './node.ts';

/** For each new file that is a copy of one that the command named and left unchanged: the path of that file. */
export function findOriginals(
  store: Store,
  roots: ReadonlyMap<string, TreeNode>,
  changes: readonly Change[],
  isNamed: (path: string) => boolean,
): Map<Change, string | undefined> {
  const created = changes.filter((change) => !change.isIgnored && createdFile(change));
  const hashes = new Set(created.map((change) => createdFile(change)?.hash));
  const changed = new Set(changes.map(({ path }) => path));
  const originals = new Map<string | undefined, string>();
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
  return new Map(created.map((change) => [change, originals.get(createdFile(change)?.hash)]));
}
