import type { Stats } from 'node:fs';
import { namesIn, withSlash } from '../names.ts';
import { isMissing, observeOther, statsOf } from '../observe.ts';
import { unrecorded } from '../state.ts';
import type { Store } from '../store/store.ts';
import { type Folder, hasStamp, isIgnored, isRacy, type Node, newNode, unstamped } from './node.ts';
import { createPacer } from './pacer.ts';
import { ignoreTest, type Rules, rulesIn } from './rules.ts';
import type { Scout } from './scout.ts';
import { Survey, UNREADABLE } from './survey.ts';

/** Whether a turn's first command is about to run, or a later one is, or one has run. */
export type Moment = 'before' | 'between' | 'after';

interface Visit {
  path: string;
  node: Node;
  outer: Rules;
  /** Its names may have changed. */
  isStale: boolean;
  isNews: boolean;
}

const IGNORED = unrecorded('ignored');
/** What a regular file is until its bytes are read. */
const NOT_KEPT = unrecorded('large');

/**
 * Brings a tree of nodes up to date with one `lstat` a path, and reads no file.
 *
 * Only a walk before a command applies changed ignore rules to paths that it knows, so a file that the command reveals
 * is not taken for its work. Only a turn's first walk hides any, so a file is followed to the end of the turn.
 */
export class Walk {
  readonly #store: Store;
  readonly #scout: Scout;
  readonly #moment: Moment;
  readonly #survey: Survey;
  readonly #visits: Visit[] = [];
  readonly #startedAt = Date.now();

  constructor(store: Store, scout: Scout, moment: Moment) {
    this.#store = store;
    this.#scout = scout;
    this.#moment = moment;
    this.#survey = new Survey(store.limits);
  }

  async run(root: Node, outer: Rules): Promise<Survey> {
    const pace = createPacer();
    this.#scout.start();
    this.#visits.push({ path: this.#store.workspace, node: root, outer, isStale: true, isNews: true });
    for (let visit = this.#visits.pop(); visit && !this.#hasGivenUp(); visit = this.#visits.pop()) {
      // Past the limit, what was known is still followed, so that a command's damage to it is on record.
      if (visit.node.folder || !this.#survey.hasTooMany) this.#visitFolder(visit);
      await pace();
    }
    this.#scout.stop();
    return this.#survey;
  }

  #hasGivenUp(): boolean {
    return this.#moment !== 'after' && this.#survey.hasTooMany;
  }

  #visitFolder({ path, node, outer, isStale, isNews }: Visit): void {
    const prefix = withSlash(path);
    const listed = isStale || !node.folder ? pathsIn(prefix) : undefined;
    if (listed === 'unreadable') {
      this.#survey.forgetChildren(node, UNREADABLE);
      node.folder = undefined;
      return;
    }
    node.folder ??= { children: new Map() };
    const { folder } = node;
    if (listed) for (const child of folder.children.keys()) if (!listed.has(child)) this.#survey.remove(folder, child);

    const present = listed ?? folder.children;
    const rules = rulesIn(path, (name) => present.has(prefix + name), outer, folder.rules);
    if (rules !== folder.rules) folder.isSorted = false;
    folder.rules = rules;
    this.#visitChildren(folder, present.keys(), rules, isNews);
  }

  #visitChildren(folder: Folder, paths: Iterable<string>, rules: Rules, isNews: boolean): void {
    const survey = this.#survey;
    const mayReveal = this.#moment !== 'after' && !folder.isSorted;
    const mayHide = mayReveal && this.#moment === 'before';
    if (mayHide) folder.isSorted = true;
    let ignores: ReturnType<typeof ignoreTest> | undefined;
    const isLeftOut = (path: string, stats: Stats | 'unreadable'): boolean => {
      ignores ??= ignoreTest(rules);
      return this.#store.isExcluded(path) || ignores(path, stats !== 'unreadable' && stats.isDirectory());
    };

    for (const path of paths) {
      const old = folder.children.get(path);
      const isSettled = old !== undefined && !(isIgnored(old) ? mayReveal : mayHide);
      if (isSettled && isIgnored(old)) continue;
      if (isSettled && this.#scout.vouchesFor(old)) {
        survey.count(old.size);
        continue;
      }
      const stats = statsOf(path);
      if (stats === 'absent') {
        survey.remove(folder, path);
      } else if (!isSettled && isLeftOut(path, stats)) {
        if (!old || !isIgnored(old)) survey.put(folder, { path, old, node: unstamped(IGNORED), isNews: false });
      } else if (stats === 'unreadable') {
        if (old?.state !== UNREADABLE) survey.put(folder, { path, old, node: unstamped(UNREADABLE), isNews });
      } else {
        this.#visitChild(folder, path, old, stats, rules, isNews);
        if (this.#hasGivenUp()) return;
      }
    }
  }

  #visitChild(parent: Folder, path: string, old: Node | undefined, stats: Stats, outer: Rules, isNews: boolean): void {
    const isFile = stats.isFile();
    this.#survey.count(isFile ? stats.size : 0);
    let node = old;
    if (!node || node.isRacy || !hasStamp(node, stats)) {
      node = newNode(isFile ? NOT_KEPT : observeOther(path, stats), stats, isRacy(stats, this.#startedAt));
      if (node.state.kind === 'folder') node.folder = old?.folder;
      const file = isFile ? { mode: stats.mode, nlink: stats.nlink } : undefined;
      this.#survey.put(parent, { path, old, node, isNews, file });
    }
    if (node.state.kind !== 'folder') return;
    const wasUnseen = old?.state.kind === 'unrecorded' || (old?.state.kind === 'folder' && !old.folder);
    this.#visits.push({ path, node, outer, isStale: node !== old, isNews: isNews && !wasUnseen });
  }
}

function pathsIn(prefix: string): Set<string> | 'unreadable' {
  try {
    return new Set(namesIn(prefix).map((name) => prefix + name));
  } catch (error) {
    return isMissing(error) ? new Set() : 'unreadable';
  }
}
