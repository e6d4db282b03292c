import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import type { Guard } from '@helve/core/guard';
import { attempt } from '@helve/system';

const MAX_SUGGESTIONS = 3;
/** One typo is allowed for this many characters of a name, up to `MAX_TYPOS`. */
const CHARACTERS_PER_TYPO = 4;
const MAX_TYPOS = 3;
/** The share of two names' words that they must have in common to be related. */
const MIN_SHARED_WORDS = 0.5;

/** Suggests existing paths that resemble a missing one. Paths that are hidden from the model are never suggested. */
export function didYouMean(
  path: string,
  guard: Guard,
  displayPath = (similar: string): string => similar,
): string | undefined {
  const similar = similarPaths(path).filter((each) => !guard.isHidden(each));
  return similar.length > 0 ? `Did you mean ${similar.map(displayPath).map(quotePath).join(' or ')}?` : undefined;
}

/** Lists the existing paths that differ from a missing one in a single component, the most similar first. */
function similarPaths(path: string): string[] {
  let missing = path;
  while (!existsSync(dirname(missing))) missing = dirname(missing);
  const folder = dirname(missing);
  const wanted = normalizeName(basename(missing));
  const allowed = Math.min(MAX_TYPOS, Math.floor(wanted.length / CHARACTERS_PER_TYPO));
  const names = attempt(() => readdirSync(folder).sort()) ?? [];
  return names
    .map((name) => {
      const typos = editDistance(wanted, normalizeName(name), allowed);
      return { name, typos: typos <= allowed ? typos : Infinity, shared: sharedWords(basename(missing), name) };
    })
    .filter(({ typos, shared }) => typos <= allowed || shared >= MIN_SHARED_WORDS)
    .sort((a, b) => (a.typos === b.typos ? b.shared - a.shared : a.typos - b.typos))
    .map(({ name }) => join(folder, name) + path.slice(missing.length))
    .filter((similar) => existsSync(similar))
    .slice(0, MAX_SUGGESTIONS);
}

/** Quotes a path. Combining accents and unusual spaces are escaped, since the names would look the same otherwise. */
function quotePath(path: string): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const explicit = path.replace(/(?! )[\p{Z}\p{M}\p{C}\u1100-\u11ff]/gu, (each) =>
    each.split('').map(escaped).join(''),
  );
  return explicit === path ? `"${path}"` : `"${path}" (in JSON, "${explicit}")`;
}

/** Removes differences of case, accents, and the kind of space, quote or dash. */
function normalizeName(name: string): string {
  return name
    .normalize('NFKD')
    .replace(/[\p{M}\p{Cf}]/gu, '')
    .replace(/[‘’]/g, "'")
    .replace(/[\p{Pd}_]/gu, '-')
    .toLowerCase();
}

/** The share of the words in two names that have a counterpart in the other, which may be longer: `auth`, `authorize`. */
function sharedWords(a: string, b: string): number {
  const [first, second] = [wordsOf(a), wordsOf(b)];
  const isRelated = (x: string, y: string): boolean =>
    x === y || (Math.min(x.length, y.length) >= 3 && (x.startsWith(y) || y.startsWith(x)));
  const shared = first.filter((word) => second.some((other) => isRelated(word, other))).length;
  return (2 * shared) / (first.length + second.length);
}

/** Extensions such as `.test.ts` are left out, because every sibling may have them. */
function wordsOf(name: string): string[] {
  const stem = name.replace(/(?<=.)\..*/s, '').replace(/(?<=\p{Ll})(?=\p{Lu})/gu, '-');
  return normalizeName(stem).match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Swapping two characters is one typo. A name that differs only in its extension gets the largest allowed distance. */
function editDistance(a: string, b: string, allowed: number): number {
  if (a === b) return 0;
  if (parse(a).name === parse(b).name) return allowed;
  if (Math.abs(a.length - b.length) > allowed) return Infinity;
  const rows = [Array.from({ length: b.length + 1 }, (_, column) => column)];
  const at = (row: number, column: number): number => rows[row]?.[column] ?? Infinity;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Infinity;
      row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]), swap));
    }
  }
  return at(a.length, b.length);
}
