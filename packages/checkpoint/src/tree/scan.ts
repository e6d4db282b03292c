import { statfsSync } from 'node:fs';
import type { Change } from '../change.ts';
import { inMegabytes } from '../limits.ts';
import { readFileState, statsOf } from '../observe.ts';
import { ABSENT, isSameState, unrecorded } from '../state.ts';
import type { Pack } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import { isIgnored } from './node.ts';
import { createPacer } from './pacer.ts';
import { hasStamp, TICK_MS } from './stamp.ts';
import { type NodeUpdate, SMALL_FILE_BYTES, type WalkResult } from './walk-result.ts';

/** The workspace exceeds a limit. Nothing was copied. */
export class TooLargeError extends Error {}

const FILES_PER_BATCH = 200;
/** Free disk space is not checked for a smaller copy. */
const MIN_BYTES_FOR_SPACE_CHECK = 16 * SMALL_FILE_BYTES;

export function requireWithinLimits({ limits, workspace }: Store, result: WalkResult): void {
  if (!result.hasTooManyEntries && result.smallBytes <= limits.treeBytes) return;
  const limit = result.hasTooManyEntries ? `${limits.treeEntries} files and folders` : inMegabytes(limits.treeBytes);
  throw new TooLargeError(
    `${workspace} contains more than ${limit}, so what commands change there cannot be undone. ` +
      'Work in a smaller folder, or add its largest folders to .gitignore.',
  );
}

/** Copies the changed files into the pack, within the size limits, and sets the state of their nodes. */
export async function readFiles({ limits, mirrors }: Store, pack: Pack, result: WalkResult): Promise<void> {
  const room = { small: limits.treeBytes - result.smallBytes, large: limits.treeBytes / 4 - result.largeBytes };
  // The largest files are skipped until the rest fit.
  const files = result.updates.filter(({ file, node }) => file && node.size <= limits.fileBytes);
  if (room.small < 0 || room.large < 0) files.sort((a, b) => b.node.size - a.node.size);
  const kept = files.filter(({ node }) => {
    const kind = node.size <= SMALL_FILE_BYTES ? 'small' : 'large';
    if (room[kind] >= 0) return true;
    room[kind] += node.size;
    return false;
  });
  requireSpace(
    mirrors,
    kept.reduce((bytes, { node }) => bytes + node.size, 0),
  );

  const pace = createPacer();
  for (let start = 0; start < kept.length; start += FILES_PER_BATCH) {
    pack.batch(() => {
      for (const update of kept.slice(start, start + FILES_PER_BATCH)) readFile(pack, update);
    });
    await pace();
  }
}

function readFile(pack: Pack, { path, old, node, file }: NodeUpdate): void {
  if (!file) return;
  const known = old?.state.kind === 'file' ? old.state : undefined;
  node.state = readFileState(path, { ...file, size: node.size, ino: node.ino }, (chunks) =>
    pack.add(chunks, (hash) => (hash === known?.hash ? known : undefined)),
  );
  // The failure to open it may be temporary, so the next walk tries again.
  if (node.state.kind !== 'file') node.isRacy = true;
}

function requireSpace(folder: string, bytes: number): void {
  if (bytes < MIN_BYTES_FOR_SPACE_CHECK) return;
  const { bavail, bsize } = statfsSync(folder);
  if (bytes < (bavail * bsize) / 2) return;
  throw new Error(
    `A checkpoint needs ${inMegabytes(bytes)}, over half of what is free in ${folder}. Free some space there.`,
  );
}

/** The changes made by a command that started at `since`. */
export function changesIn(store: Store, updates: readonly NodeUpdate[], since: number): Change[] {
  const changed = updates.filter(isChange);
  const hasLostIgnored = changed.some(({ old }) => old && isIgnored(old));
  const replacedInodes = new Set(changed.map(({ old }) => old?.ino));
  // After `mv .env env.txt`, the new path is the only copy, so undo must not remove it.
  const isFromIgnoredPlace = ({ path, node }: NodeUpdate): boolean => {
    const stats = hasLostIgnored && node.state.kind === 'file' && !replacedInodes.has(node.ino) && statsOf(path);
    return typeof stats === 'object' && stats.birthtimeMs > 0 && stats.birthtimeMs < since - TICK_MS;
  };
  return changed.map((update) => ({
    path: store.relative(update.path),
    before: update.old?.state ?? (isFromIgnoredPlace(update) ? unrecorded('moved') : ABSENT),
    after: update.node.state,
  }));
}

function isChange({ old, node, isComparable }: NodeUpdate): boolean {
  if (!isComparable) return false;
  const before = old?.state ?? ABSENT;
  if (!isSameState(before, node.state)) return true;
  return old !== undefined && before.kind === 'unrecorded' && before.why === 'large' && !hasStamp(old, node);
}
