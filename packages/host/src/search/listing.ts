import { isUtf8 } from 'node:buffer';
import type { Ripgrep } from './ripgrep.ts';
import type { SearchTarget } from './scope.ts';

/** The state shared by the ripgrep runs of one search. */
export interface SearchContext {
  ripgrep: Ripgrep;
  target: SearchTarget;
  signal: AbortSignal;
}

export interface ListedFile {
  path: string;
  /** Zero unless ripgrep was counting. */
  count: number;
  /** Set if the path is not UTF-8, in which case `path` cannot open the file. It is relative to the folder. */
  rawPath?: Buffer;
}

export interface Listing {
  files: ListedFile[];
  total: number;
  sum: number;
  hasUnreadable: boolean;
}

/** Sorting is delayed until this many extra files have been collected. */
const SORT_BATCH_SIZE = 2000;

/** The first `keep` files, sorted by path. Ripgrep prints them in any order, but memory use depends only on `keep`. */
export async function listFiles(
  { ripgrep, target, signal }: SearchContext,
  flags: string[],
  keep: number,
): Promise<Listing> {
  let files: ListedFile[] = [];
  let total = 0;
  let sum = 0;
  const first = (): ListedFile[] => files.sort((a, b) => (a.path < b.path ? -1 : 1)).slice(0, keep);

  const hasUnreadable = await ripgrep({
    args: [...flags, ...target.args],
    cwd: target.folder,
    hasText: flags.includes('--count'),
    signal,
    onRecord(printed, text) {
      const path = target.resolveResult(printed.toString());
      if (path === undefined) return;
      const count = Number(text.toString());
      files.push(isUtf8(printed) ? { path, count } : { path, count, rawPath: Buffer.from(printed) });
      total++;
      sum += count;
      if (files.length > 2 * keep + SORT_BATCH_SIZE) files = first();
    },
  });
  return { files: first(), total, sum, hasUnreadable };
}
