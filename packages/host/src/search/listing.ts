import { isUtf8 } from 'node:buffer';
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import type { SearchCoverage } from '@helve/core';
import { attempt, type ProgramSearch } from '@helve/system';
import { batches } from './batches.ts';
import type { Ripgrep } from './ripgrep.ts';
import type { SearchTarget } from './target.ts';
import { listTrackedButIgnored } from './tracked.ts';

/** The state shared by the ripgrep runs of one search. */
export interface SearchContext {
  ripgrep: Ripgrep;
  target: SearchTarget;
  /** Where to find git. */
  programs: ProgramSearch;
  signal: AbortSignal;
}

export interface ListedFile {
  path: string;
  /** Zero unless ripgrep was counting. */
  count: number;
  /** Set if the path is not UTF-8, in which case `path` cannot open the file. It is relative to the folder. */
  rawPath?: Buffer;
}

export interface Listing extends SearchCoverage {
  files: ListedFile[];
  total: number;
  sum: number;
}

/** Sorting is delayed until this many extra files have been collected. */
const SORT_BATCH_SIZE = 2000;

/** Ripgrep treats a file as binary if this much of its start holds a NUL. */
const BINARY_HEAD_SIZE = 2 ** 16;

/**
 * The first `keep` files, sorted by path. With ripgrep's `--binary` among the flags, the binary files that match are
 * listed separately.
 */
export async function listFiles(context: SearchContext, flags: string[], keep: number): Promise<Listing> {
  const { ripgrep, target, signal } = context;
  const head = flags.includes('--binary') && !target.file ? Buffer.allocUnsafe(BINARY_HEAD_SIZE) : undefined;
  const listed = new Set<string>();
  const binaryMatches: string[] = [];
  let files: ListedFile[] = [];
  let total = 0;
  let sum = 0;
  const first = (): ListedFile[] => files.sort((a, b) => (a.path < b.path ? -1 : 1)).slice(0, keep);

  const search = (paths: string[]): Promise<boolean> =>
    ripgrep({
      args: [...flags, ...target.flags, '--', ...paths],
      cwd: target.folder,
      hasText: flags.includes('--count'),
      signal,
      onRecord(printed, text) {
        const name = printed.toString();
        const path = target.resolveResult(name);
        if (path === undefined) return;
        listed.add(name);
        if (head && isBinaryFile(Buffer.concat([Buffer.from(`${target.folder}/`), printed]), head)) {
          binaryMatches.push(path);
          return;
        }
        const count = Number(text.toString());
        files.push(isUtf8(printed) ? { path, count } : { path, count, rawPath: Buffer.from(printed) });
        total++;
        sum += count;
        if (files.length > 2 * keep + SORT_BATCH_SIZE) files = first();
      },
    });

  let [hasUnreadable, tracked] = await Promise.all([search([target.file ?? './']), trackedButIgnored(context)]);
  const missed = tracked.filter((name) => !listed.has(name));
  for (const batch of batches(missed, (name) => name.length)) hasUnreadable = (await search(batch)) || hasUnreadable;
  return {
    files: first(),
    total,
    sum,
    hasUnreadable,
    ...(binaryMatches.length > 0 && { binaryMatches: binaryMatches.sort() }),
  };
}

/** Ripgrep applies no file type to a path that it is given, so it is asked which files in their folders have the type. */
async function trackedButIgnored({ ripgrep, target, programs, signal }: SearchContext): Promise<string[]> {
  const all = target.file ? [] : await listTrackedButIgnored(target.folder, programs);
  const names = new Set(all.filter((name) => target.resolveResult(name) !== undefined));
  const typeFlags = target.flags.filter((flag) => flag.startsWith('--type'));
  if (typeFlags.length === 0) return [...names];
  const ofType: string[] = [];
  for (const folders of batches(new Set([...names].map(dirname)), (folder) => folder.length)) {
    await ripgrep({
      args: ['--files', '--no-ignore', '--hidden', '--max-depth=1', ...typeFlags, '--', ...folders],
      cwd: target.folder,
      hasText: false,
      signal,
      onRecord(printed) {
        if (names.has(printed.toString())) ofType.push(printed.toString());
      },
    });
  }
  return ofType;
}

/** UTF-16 holds NUL bytes too, but ripgrep decodes it if it has a BOM. */
function isBinaryFile(path: Buffer, head: Buffer): boolean {
  const descriptor = attempt(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  if (descriptor === undefined) return false;
  const bytes = head.subarray(0, attempt(() => readSync(descriptor, head)) ?? 0);
  closeSync(descriptor);
  return bytes.includes(0) && !['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));
}
