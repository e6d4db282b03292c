import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import type { Guard } from '@helve/core/guard';
import { attempt } from '@helve/system';

const MAX_SUGGESTIONS = 3;
/** One slip is allowed for this many characters of a name, up to `MAX_SLIPS`. */
const CHARACTERS_PER_SLIP = 4;
const MAX_SLIPS = 3;

/** Asks after the paths near a missing one, if there are any that the model may know of. */
export function didYouMean(path: string, guard: Guard, shown = (near: string): string => near): string | undefined {
  const near = nearPaths(path).filter((each) => !guard.isHidden(each));
  return near.length > 0 ? `Did you mean ${near.map(shown).map(spell).join(' or ')}?` : undefined;
}

/** Paths that exist and differ from this missing one in a single name, the nearest first. */
function nearPaths(path: string): string[] {
  let missing = path;
  while (!existsSync(dirname(missing))) missing = dirname(missing);
  const folder = dirname(missing);
  const wanted = fold(basename(missing));
  const allowed = Math.min(MAX_SLIPS, Math.floor(wanted.length / CHARACTERS_PER_SLIP));
  const names = attempt(() => readdirSync(folder).sort()) ?? [];
  return names
    .map((name) => ({ name, distance: distanceOf(wanted, fold(name), allowed) }))
    .filter(({ distance }) => distance <= allowed)
    .sort((a, b) => a.distance - b.distance)
    .map(({ name }) => join(folder, name) + path.slice(missing.length))
    .filter((near) => existsSync(near))
    .slice(0, MAX_SUGGESTIONS);
}

/** Quotes a path. Combining accents and unusual spaces are escaped, since the names would look the same otherwise. */
function spell(path: string): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const explicit = path.replace(/(?! )[\p{Z}\p{M}\p{C}\u1100-\u11ff]/gu, (each) =>
    each.split('').map(escaped).join(''),
  );
  return explicit === path ? `"${path}"` : `"${path}" (in JSON, "${explicit}")`;
}

/** Drops what people and systems spell in different ways: case, accents, and the kind of space, quote or dash. */
function fold(name: string): string {
  return name
    .normalize('NFKD')
    .replace(/[\p{M}\p{Cf}]/gu, '')
    .replace(/[‘’]/g, "'")
    .replace(/[\p{Pd}_]/gu, '-')
    .toLowerCase();
}

/** The edit distance, in which a swap is one slip. Another extension counts as the most that is allowed. */
function distanceOf(a: string, b: string, allowed: number): number {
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
