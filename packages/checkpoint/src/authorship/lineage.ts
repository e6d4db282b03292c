// Moving or copying a file does not change who wrote its lines.
import { type Change, createdFile, isEffective } from '../change.ts';
import { nameOf } from '../paths.ts';
import type { FileState } from '../state.ts';
import { readBytes } from '../store/pack.ts';
import { hasWord, linesOf } from './merge.ts';
import { isMergeable } from './reverse.ts';

export interface Lineage {
  /** The path that the file had before the author's first change. */
  origin: string;
  /** Oldest first. A move or a copy is a change from the old file's content to the new one's. */
  changes: Change[];
}

type Removal = Change & { before: FileState };

/** How many of a call's removed files are compared with a new file that equals none of them. */
const MAX_COMPARED = 20;

/** Follows a file back through an author's changes, given oldest first. */
export function lineageOf(all: readonly Change[], path: string, until = Number.POSITIVE_INFINITY): Lineage {
  const changes = all.filter((change) => change.path === path && (change.time ?? 0) < until && isEffective(change));
  const creation = changes.findLast((change) => createdFile(change) && !change.isStashMove && !change.isUncertain);
  const created = creation && createdFile(creation);
  const removal = created && findRemoval(all, creation, created);
  const [source, time] = [removal?.path ?? creation?.copyOf, (removal ?? creation)?.time];
  if (!created || source === undefined || time === undefined) return { origin: path, changes };

  const earlier = lineageOf(all, source, time);
  const index = changes.indexOf(creation);
  // A file that takes the place of another is a new version of that one.
  if (changes[0]?.before.kind !== 'absent' && earlier.origin !== path) return { origin: path, changes };
  const move = { ...creation, before: removal?.before ?? created };
  return { origin: earlier.origin, changes: [...earlier.changes, move, ...changes.slice(index + 1)] };
}

/** A call can move a file and edit it. As in git, a file is then recognized by half of its lines. */
function findRemoval(all: readonly Change[], { path, time = 0 }: Change, created: FileState): Removal | undefined {
  const removals = all.filter(
    (change): change is Removal =>
      change.before.kind === 'file' &&
      change.after?.kind === 'absent' &&
      !change.isStashMove &&
      (change.time === time || (change.path === path && (change.time ?? 0) < time)),
  );
  const name = nameOf(path);
  const likeliest = (candidates: Removal[]): Removal[] =>
    [...candidates.filter((each) => nameOf(each.path) === name).reverse(), ...candidates].slice(0, MAX_COMPARED);
  const [equal] = likeliest(removals.filter(({ before }) => before.hash === created.hash));
  return equal ?? likeliest(removals).find(({ before }) => areSimilar(before, created));
}

function areSimilar(old: FileState, now: FileState): boolean {
  if (!isMergeable(old) || !isMergeable(now)) return false;
  const read = (state: FileState): Set<string> => new Set(linesOf(readBytes(state)).filter(hasWord));
  const [oldLines, newLines] = [read(old), read(now)];
  const shared = [...oldLines].filter((line) => newLines.has(line)).length;
  return shared > 0 && 2 * shared >= Math.max(oldLines.size, newLines.size);
}
