import { isUtf8 } from 'node:buffer';
import type { Ripgrep } from './ripgrep.ts';
import type { Scope } from './scope.ts';

/** What the runs of one search share. */
export interface Session {
  ripgrep: Ripgrep;
  scope: Scope;
  signal: AbortSignal;
}

export interface Listed {
  path: string;
  /** Zero unless ripgrep was counting. */
  count: number;
  /** The path from the folder, if it is not UTF-8: then `path` cannot open the file. */
  rawPath?: Buffer;
}

export interface Listing {
  files: Listed[];
  total: number;
  sum: number;
  hasUnreadable: boolean;
}

/** Sorting is put off until this many more than are wanted have gathered. */
const SLACK = 2000;

/** The first `keep` files in order of path. ripgrep runs on all cores, in no order; memory grows only with `keep`. */
export async function listFiles({ ripgrep, scope, signal }: Session, flags: string[], keep: number): Promise<Listing> {
  let files: Listed[] = [];
  let total = 0;
  let sum = 0;
  const first = (): Listed[] => files.sort((a, b) => (a.path < b.path ? -1 : 1)).slice(0, keep);

  const hasUnreadable = await ripgrep({
    args: [...flags, ...scope.args],
    cwd: scope.folder,
    hasText: flags.includes('--count'),
    signal,
    onRecord(printed, text) {
      const path = scope.admit(printed.toString());
      if (path === undefined) return;
      const count = Number(text.toString());
      files.push(isUtf8(printed) ? { path, count } : { path, count, rawPath: Buffer.from(printed) });
      total++;
      sum += count;
      if (files.length > 2 * keep + SLACK) files = first();
    },
  });
  return { files: first(), total, sum, hasUnreadable };
}
