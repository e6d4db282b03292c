// Bounded walks that find the files a command must not see.
import { relative } from 'node:path';
import { isWithin } from '@helve/core';
import type { Inspector } from '@helve/core/guard';
import type { PathRule } from '../rules/rulebook.ts';
import type { Scope } from '../scope.ts';
import { nameMatcher } from '../shell/glob.ts';
import type { Reach } from '../shell/types.ts';
import { isHidden, judgeRead, locate } from './judge.ts';
import { isSystemPath } from './places.ts';

const MOST_ENTRIES = 200_000;
const MOST_ENTRIES_OUTSIDE = 5000;
/** Large, and not where a user keeps secrets. */
const SKIPPED = new Set(['.git', 'node_modules', 'site-packages', '__pycache__']);
/** A walk of more entries than this is too slow to repeat for every command. */
const QUICK_WALK = 2000;
const SLOW_WALK_LASTS_MS = 10_000;

type Entry = ReturnType<Inspector['entries']>[number];

/** Visits shallow entries first, and enters a folder if `visit` returns true. Gives the number of entries seen. */
function walk(
  root: string,
  limit: number,
  inspector: Inspector,
  visit: (path: string, entry: Entry) => boolean,
): number {
  const folders = [root];
  let seen = 0;
  for (const folder of folders) {
    for (const entry of inspector.entries(folder)) {
      const path = folder === '/' ? `/${entry.name}` : `${folder}/${entry.name}`;
      if (visit(path, entry) && entry.isFolder && !SKIPPED.has(entry.name)) folders.push(path);
      seen++;
    }
    if (seen > limit) break;
  }
  return seen;
}

/** The secret and denied paths that a search of this real folder would read, and the links that lead to such. */
export function secretsInReach(root: string, reach: Reach, scope: Scope): string[] {
  const [names, except] = [reach.names, reach.except].map((globs) => globs?.map(nameMatcher));
  const isTaken = (name: string): boolean =>
    (names?.some((matches) => matches(name)) ?? true) && !except?.some((matches) => matches(name));
  const found: string[] = [];
  walk(root, MOST_ENTRIES, scope.inspector, (path, { name, isFolder, isLink }) => {
    if (reach.skipsDotFiles && name.startsWith('.')) return false;
    if (isLink) {
      const target = reach.links ? locate(path, '/', scope) : undefined;
      const kind = target && !isSystemPath(target.real) && scope.inspector.kindOf(target.real);
      const isRead = kind === 'folder' ? reach.links === 'all' : kind === 'file' && isTaken(name);
      if (target && isRead && judgeRead(target, scope).decision !== 'allow') found.push(path);
      return false;
    }
    if (!isHidden(path, scope)) return true;
    if (isFolder || isTaken(name)) found.push(path);
    return false;
  });
  return found;
}

const slowWalks = new WeakMap<PathRule, { paths: string[]; at: number }>();

/** The files and folders that `Read` deny rules name. */
export function deniedPaths(scope: Scope): string[] {
  const rules = scope.rules.paths.deny.filter(({ access }) => access === 'read');
  return rules.flatMap((rule) => (rule.isWhole ? rule.root : pathsMatching(rule, scope)));
}

function pathsMatching(rule: PathRule, { folders, inspector }: Scope): string[] {
  const earlier = slowWalks.get(rule);
  if (earlier && Date.now() - earlier.at < SLOW_WALK_LASTS_MS) return earlier.paths;
  const paths = new Set<string>();
  let seen = 0;
  for (const root of new Set([...folders.filter((folder) => rule.floats || isWithin(folder, rule.root)), rule.root])) {
    const limit = folders.some((folder) => isWithin(root, folder)) ? MOST_ENTRIES : MOST_ENTRIES_OUTSIDE;
    seen += walk(root, limit, inspector, (path, { isLink }) => {
      if (!rule.matches(path))
        return rule.depth === Infinity || relative(rule.root, path).split('/').length < rule.depth;
      paths.add(isLink ? inspector.realPath(path, '/') : path);
      return false;
    });
  }
  const sorted = [...paths].sort();
  if (seen > QUICK_WALK) slowWalks.set(rule, { paths: sorted, at: Date.now() });
  return sorted;
}

/** What is left to hide of `path` once the `opened` ones may be read: itself, nothing, or what lies around them. */
export function allBut(path: string, opened: readonly string[], inspector: Inspector): string[] {
  if (opened.includes(path)) return [];
  if (!opened.some((each) => isWithin(each, path))) return [path];
  const entries = inspector.entries(path).filter(({ isLink }) => !isLink);
  return entries.flatMap(({ name }) => allBut(`${path}/${name}`, opened, inspector));
}
