import { statfsSync } from 'node:fs';
import type { Change } from '../change.ts';
import { inMegabytes } from '../limits.ts';
import { saveFile } from '../observe.ts';
import { createPacer } from '../pacer.ts';
import { ABSENT, isSameState, isUnrecorded, unrecorded } from '../state.ts';
import type { Pack } from '../store/pack.ts';
import type { Store } from '../store/store.ts';
import { hasStamp, TICK_MS } from './stamp.ts';
import { budgetOf, LARGE, type NodeUpdate, SMALL_FILE_BYTES, type WalkResult } from './walk-result.ts';

/** The workspace exceeds a limit. Nothing was copied. */
export class TooLargeError extends Error {}

const FILES_PER_BATCH = 200;
/** Free disk space is not checked for a smaller copy. */
const MIN_BYTES_FOR_SPACE_CHECK = 16 * SMALL_FILE_BYTES;

export function requireWithinLimits({ limits, workspace }: Store, result: WalkResult): void {
  if (!result.hasTooManyEntries && result.bytes.small <= limits.treeBytes) return;
  const limit = result.hasTooManyEntries ? `${limits.treeEntries} files and folders` : inMegabytes(limits.treeBytes);
  throw new TooLargeError(
    `${workspace} contains more than ${limit}, so what commands change there cannot be undone. ` +
      'Work in a smaller folder, or add its largest folders to .gitignore or undo.exclude.',
  );
}

/** The changed files that fit within the size limits. Where a budget is exceeded, the largest are left out. */
export function filesToRead({ limits }: Store, { bytes, updates }: WalkResult): NodeUpdate[] {
  const { treeBytes, fileBytes } = limits;
  const room = {
    small: treeBytes - bytes.small,
    large: treeBytes / 4 - bytes.large,
    // Ignored files are cut to half of this before each command, which leaves room for those that it writes.
    ignored: treeBytes / 2 - bytes.ignored,
  };
  const files = updates.filter(({ file, node }) => file && node.size <= fileBytes);
  if (Object.values(room).some((left) => left < 0)) files.sort((a, b) => b.node.size - a.node.size);
  return files.filter(({ node }) => {
    if (room[budgetOf(node)] >= 0) return true;
    room[budgetOf(node)] += node.size;
    return false;
  });
}

/** Copies the changed files into the pack, within the size limits, and sets the state of their nodes. */
export async function readFiles(store: Store, pack: Pack, result: WalkResult): Promise<void> {
  const kept = filesToRead(store, result);
  requireSpace(
    store.mirrors,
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
  node.state = saveFile(pack, path, { ...file, size: node.size, ino: node.ino }, old?.state);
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
  const replacedInodes = new Set(changed.flatMap(({ old }) => (old?.state.kind === 'file' ? old.ino : [])));
  // A file that is older than the command was moved here. If its old path was not saved, it is the only copy.
  const isOnlyCopy = ({ node, file }: NodeUpdate): boolean =>
    file?.nlink === 1 && !replacedInodes.has(node.ino) && file.birthtimeMs > 0 && file.birthtimeMs < since - TICK_MS;
  return changed.map((update) => {
    const { path, old, node } = update;
    return {
      path: store.relative(path),
      before: old?.state ?? (isOnlyCopy(update) ? unrecorded('moved') : ABSENT),
      after: node.state === LARGE ? { ...LARGE, mtimeMs: node.mtimeMs } : node.state,
      isIgnored: (old ?? node).isIgnored || undefined,
    };
  });
}

function isChange({ old, node, isComparable }: NodeUpdate): boolean {
  if (!isComparable || isUnrecorded(old?.state, 'excluded')) return false;
  if (!isSameState(old?.state ?? ABSENT, node.state)) return true;
  return old !== undefined && isUnrecorded(old.state, 'large') && !hasStamp(old, node);
}
