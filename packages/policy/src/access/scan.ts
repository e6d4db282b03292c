// Scans folders, up to a limit, for the files that a command must not see.

import { relative } from 'node:path';
import { type Inspector, isInAny, isWithin } from '@helve/core/guard';
import { nameMatcher } from '../command/glob.ts';
import type { FileSelection } from '../command/types.ts';
import type { PolicyContext } from '../context.ts';
import { isSystemPath } from '../paths/locations.ts';
import type { PathRule } from '../rules/rule-set.ts';
import { judgeRead } from './judge.ts';
import { resolveTarget } from './resolve.ts';
import { isHidden } from './secrets.ts';

const MAX_ENTRIES = 200_000;
const MAX_ENTRIES_OUTSIDE = 5000;
/** These folders are large, and users do not keep secrets in them. */
const SKIPPED = new Set(['.git', 'node_modules', 'site-packages', '__pycache__']);
/** A scan of more entries than this is too slow to repeat for every command, so its result is cached. */
const CACHE_ABOVE_ENTRIES = 2000;
const CACHE_LIFETIME_MS = 10_000;

type ScannedEntry = ReturnType<Inspector['entries']>[number];

/** Visits entries breadth-first, and enters a folder if `visit` returns true. Returns the number of entries visited. */
function walk(
  root: string,
  limit: number,
  inspector: Inspector,
  visit: (path: string, entry: ScannedEntry) => boolean,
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

/**
 * The secret and denied paths that a search of this folder would read, including links to them. `root` is a real path.
 */
export function findSecretsUnder(root: string, selection: FileSelection, context: PolicyContext): string[] {
  const [names, except] = [selection.names, selection.except].map((globs) => globs?.map(nameMatcher));
  const isSelected = (name: string): boolean =>
    (names?.some((matches) => matches(name)) ?? true) && !except?.some((matches) => matches(name));
  const found: string[] = [];
  walk(root, MAX_ENTRIES, context.inspector, (path, { name, isFolder, isLink }) => {
    if (selection.skipsDotFiles && name.startsWith('.')) return false;
    if (isLink) {
      const target = selection.links ? resolveTarget(path, '/', context) : undefined;
      const kind = target && !isSystemPath(target.real) && context.inspector.kindOf(target.real);
      const isRead = kind === 'folder' ? selection.links === 'all' : kind === 'file' && isSelected(name);
      if (target && isRead && judgeRead(target, context).decision !== 'allow') found.push(path);
      return false;
    }
    if (!isHidden(path, context)) return true;
    if (isFolder || isSelected(name)) found.push(path);
    return false;
  });
  return found;
}

const cachedScans = new WeakMap<PathRule, { paths: string[]; at: number }>();

/** The files and folders that `Read` deny rules name. */
export function deniedPaths(context: PolicyContext): string[] {
  const rules = context.rules.paths.deny.filter(({ access }) => access === 'read');
  return rules.flatMap((rule) => (rule.matchesAllOfRoot ? rule.root : pathsMatching(rule, context)));
}

function pathsMatching(rule: PathRule, { folders, inspector }: PolicyContext): string[] {
  const earlier = cachedScans.get(rule);
  if (earlier && Date.now() - earlier.at < CACHE_LIFETIME_MS) return earlier.paths;
  const paths = new Set<string>();
  let seen = 0;
  for (const root of new Set([
    ...folders.filter((folder) => rule.matchesAtAnyDepth || isWithin(folder, rule.root)),
    rule.root,
  ])) {
    const limit = isInAny(root, folders) ? MAX_ENTRIES : MAX_ENTRIES_OUTSIDE;
    seen += walk(root, limit, inspector, (path, { isLink }) => {
      if (!rule.matches(path))
        return rule.depth === Infinity || relative(rule.root, path).split('/').length < rule.depth;
      paths.add(isLink ? inspector.realPath(path, '/') : path);
      return false;
    });
  }
  const sorted = [...paths].sort();
  if (seen > CACHE_ABOVE_ENTRIES) cachedScans.set(rule, { paths: sorted, at: Date.now() });
  return sorted;
}

/**
 * The paths to hide so that only the `readable` paths stay visible in `path`. If one of them is inside `path`, its
 * siblings are hidden individually.
 */
export function pathsToHide(path: string, readable: readonly string[], inspector: Inspector): string[] {
  if (readable.includes(path)) return [];
  if (!readable.some((each) => isWithin(each, path))) return [path];
  const entries = inspector.entries(path).filter(({ isLink }) => !isLink);
  return entries.flatMap(({ name }) => pathsToHide(`${path}/${name}`, readable, inspector));
}
