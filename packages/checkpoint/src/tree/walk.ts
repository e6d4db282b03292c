import type { Stats } from 'node:fs';
import { MB } from '../limits.ts';
import { namesIn, withSlash } from '../names.ts';
import { isMissing, observeOther, statsOf } from '../observe.ts';
import { ABSENT, type State, unrecorded } from '../state.ts';
import type { Store } from '../store/store.ts';
import { type Folder, hasStamp, isIgnored, isRacy, NO_STAMP, type Node, newNode } from './node.ts';
import { createPacer } from './pacer.ts';
import { ignoreTest, type Rules, rulesIn } from './rules.ts';

/** A path whose node was replaced. */
export interface Update {
  path: string;
  /** Undefined if nothing was there. */
  old: Node | undefined;
  node: Node;
  /** False in a folder that was not looked into before, where what is newly seen is not therefore new. */
  isNews: boolean;
  /** For a regular file, whose bytes are yet to be read. */
  file?: { mode: number; nlink: number };
}

export interface Survey {
  /** A folder comes before what it holds. */
  updates: Update[];
  /** Of all regular files that are within the limit for one, changed or not. */
  smallBytes: number;
  largeBytes: number;
  hasTooMany: boolean;
}

interface Visit {
  path: string;
  node: Node;
  outer: Rules;
  /** Its names may have changed. */
  isStale: boolean;
  isNews: boolean;
}

export const SMALL_FILE_BYTES = MB;
const IGNORED = unrecorded('ignored');
const NOT_KEPT = unrecorded('large');
const UNREADABLE = unrecorded('unreadable');

/**
 * Brings the tree of nodes up to date with one `lstat` a path, and reads no file.
 *
 * Only a walk before a command applies changed ignore rules to paths that it knows. So a file that the command hides
 * is still followed to its end, and one that the command reveals is not taken for its work.
 */
export async function walk(store: Store, root: Node, outer: Rules, moment: 'before' | 'after'): Promise<Survey> {
  const survey: Survey = { updates: [], smallBytes: 0, largeBytes: 0, hasTooMany: false };
  const visits: Visit[] = [{ path: store.workspace, node: root, outer, isStale: true, isNews: true }];
  const startedAt = Date.now();
  const pace = createPacer();
  let entries = 0;

  for (let visit = visits.pop(); visit; visit = visits.pop()) {
    survey.hasTooMany = entries > store.limits.treeEntries;
    if (survey.hasTooMany && moment === 'before') break;
    // Past the limit, what was known is still followed, so that the command's damage to it is on record.
    if (!survey.hasTooMany || visit.node.folder) visitFolder(visit);
    await pace();
  }
  survey.hasTooMany = entries > store.limits.treeEntries;
  return survey;

  function visitFolder({ path, node, outer, isStale, isNews }: Visit): void {
    const prefix = withSlash(path);
    const listed = isStale || !node.folder ? pathsIn(prefix) : undefined;
    if (listed === 'unreadable') {
      for (const [child, old] of node.folder?.children ?? []) forget(child, old, UNREADABLE);
      node.folder = undefined;
      return;
    }
    node.folder ??= { children: new Map() };
    const { folder } = node;
    const { children } = folder;
    for (const [child, old] of listed ? children : []) if (!listed?.has(child)) remove(folder, child, old);

    const present = listed ?? children;
    const rules = rulesIn(path, (name) => present.has(prefix + name), outer, folder.rules);
    const mustSort = moment === 'before' && folder.sortedBy !== rules;
    folder.rules = rules;
    if (mustSort || folder.sortedBy !== rules) folder.sortedBy = mustSort ? rules : undefined;
    let ignores: ReturnType<typeof ignoreTest> | undefined;

    for (const child of present.keys()) {
      const old = children.get(child);
      if (old && !mustSort && isIgnored(old)) continue;
      const stats = statsOf(child);
      if (stats === 'absent') {
        if (old) remove(folder, child, old);
        continue;
      }
      if (!old || mustSort) {
        ignores ??= ignoreTest(rules);
        if (store.isExcluded(child) || ignores(child, stats !== 'unreadable' && stats.isDirectory())) {
          if (!old || !isIgnored(old)) put(folder, { path: child, old, node: bare(IGNORED), isNews: false });
          continue;
        }
      }
      if (++entries > store.limits.treeEntries && moment === 'before') return;
      if (stats !== 'unreadable') visitChild(folder, child, old, stats, rules, isNews);
      else if (old?.state !== UNREADABLE) put(folder, { path: child, old, node: bare(UNREADABLE), isNews });
    }
  }

  function visitChild(
    parent: Folder,
    path: string,
    old: Node | undefined,
    stats: Stats,
    outer: Rules,
    isNews: boolean,
  ) {
    const isFile = stats.isFile();
    if (isFile && stats.size <= store.limits.fileBytes) {
      if (stats.size <= SMALL_FILE_BYTES) survey.smallBytes += stats.size;
      else survey.largeBytes += stats.size;
    }
    let node = old;
    if (!node || node.isRacy || !hasStamp(node, stats)) {
      node = newNode(isFile ? NOT_KEPT : observeOther(path, stats), stats, isRacy(stats, startedAt));
      if (node.state.kind === 'folder') node.folder = old?.folder;
      put(parent, { path, old, node, isNews, file: isFile ? { mode: stats.mode, nlink: stats.nlink } : undefined });
    }
    if (node.state.kind !== 'folder') return;
    const wasUnseen = old?.state.kind === 'unrecorded' || (old?.state.kind === 'folder' && !old.folder);
    visits.push({ path, node, outer, isStale: node !== old, isNews: isNews && !wasUnseen });
  }

  function put(parent: Folder, update: Update): void {
    const { path, old, node } = update;
    parent.children.set(path, node);
    survey.updates.push(update);
    if (node.folder) return;
    const fate = node.state === UNREADABLE ? UNREADABLE : ABSENT;
    for (const [child, inner] of old?.folder?.children ?? []) forget(child, inner, fate);
  }

  function remove(parent: Folder, path: string, old: Node): void {
    parent.children.delete(path);
    forget(path, old, ABSENT);
  }

  function forget(path: string, old: Node, fate: State): void {
    survey.updates.push({ path, old, node: bare(fate), isNews: true });
    for (const [child, inner] of old.folder?.children ?? []) forget(child, inner, fate);
  }
}

const bare = (state: State): Node => newNode(state, NO_STAMP, false);

function pathsIn(prefix: string): Set<string> | 'unreadable' {
  try {
    return new Set(namesIn(prefix).map((name) => prefix + name));
  } catch (error) {
    return isMissing(error) ? new Set() : 'unreadable';
  }
}
