import { statfsSync } from 'node:fs';
import type { Change } from '../change.ts';
import { inMegabytes } from '../limits.ts';
import { observeFile, statsOf } from '../observe.ts';
import { ABSENT, isSame, unrecorded } from '../state.ts';
import type { Pack } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import { hasStamp, isIgnored, TICK_MS } from './node.ts';
import { createPacer } from './pacer.ts';
import { SMALL_FILE_BYTES, type Survey, type Update } from './survey.ts';

/** The workspace is past a limit. Nothing was copied. */
export class TooLargeError extends Error {}

const FILES_PER_BATCH = 200;
/** Less than this is copied without asking how full the disk is. */
const TRIFLE_BYTES = 16 * SMALL_FILE_BYTES;

export function requireWithinLimits({ limits, workspace }: Store, survey: Survey): void {
  if (!survey.hasTooMany && survey.smallBytes <= limits.treeBytes) return;
  const limit = survey.hasTooMany ? `${limits.treeEntries} files and folders` : inMegabytes(limits.treeBytes);
  throw new TooLargeError(
    `${workspace} holds more than ${limit}, so what commands change there cannot be undone. ` +
      'Work in a smaller folder, or list its bulk in .gitignore.',
  );
}

/** Copies the files that a walk found changed into the pack, as far as the limits go, and fills in their nodes. */
export async function readFiles({ limits, mirrors }: Store, pack: Pack, survey: Survey): Promise<void> {
  const room = { small: limits.treeBytes - survey.smallBytes, large: limits.treeBytes / 4 - survey.largeBytes };
  // From the largest down, files are given up until the rest fit.
  const files = survey.updates.filter(({ file, node }) => file && node.size <= limits.fileBytes);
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

function readFile(pack: Pack, { path, old, node, file }: Update): void {
  if (!file) return;
  const known = old?.state.kind === 'file' ? old.state : undefined;
  node.state = observeFile(path, { ...file, size: node.size, ino: node.ino }, (chunks) =>
    pack.add(chunks, (hash) => (hash === known?.hash ? known : undefined)),
  );
  // Failing to open it may have been a passing trouble.
  if (node.state.kind !== 'file') node.isRacy = true;
}

function requireSpace(folder: string, bytes: number): void {
  if (bytes < TRIFLE_BYTES) return;
  const { bavail, bsize } = statfsSync(folder);
  if (bytes < (bavail * bsize) / 2) return;
  throw new Error(`A checkpoint needs ${inMegabytes(bytes)}, over half of what is free in ${folder}. Make room there.`);
}

/** What a command that began at `since` changed. */
export function changesIn(store: Store, updates: readonly Update[], since: number): Change[] {
  const changed = updates.filter(isChange);
  const hasLostIgnored = changed.some(({ old }) => old && isIgnored(old));
  const displaced = new Set(changed.map(({ old }) => old?.ino));
  // After `mv .env env.txt` the new name is the only copy, and removing it would not be an undo.
  const isFromIgnoredPlace = ({ path, node }: Update): boolean => {
    const stats = hasLostIgnored && node.state.kind === 'file' && !displaced.has(node.ino) && statsOf(path);
    return typeof stats === 'object' && stats.birthtimeMs > 0 && stats.birthtimeMs < since - TICK_MS;
  };
  return changed.map((update) => ({
    path: store.relative(update.path),
    before: update.old?.state ?? (isFromIgnoredPlace(update) ? unrecorded('moved') : ABSENT),
    after: update.node.state,
  }));
}

function isChange({ old, node, isNews }: Update): boolean {
  if (!isNews) return false;
  const before = old?.state ?? ABSENT;
  if (!isSame(before, node.state)) return true;
  return old !== undefined && before.kind === 'unrecorded' && before.why === 'large' && !hasStamp(old, node);
}
