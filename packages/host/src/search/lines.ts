import { closeSync, openSync } from 'node:fs';
import type { LineMatch } from '@helve/core';
import { batches } from './batches.ts';
import { excerpt } from './excerpt.ts';
import type { ListedFile, SearchContext } from './listing.ts';

interface PageOptions {
  offset: number;
  limit: number;
  before: number;
  after: number;
}

const MAX_PAGE_LINES = 20_000;
/** One thread keeps the files in the given order. They are known to be text, or were requested by name. */
const FLAGS = ['--threads=1', '--text', '--with-filename', '--no-heading', '--column', '--no-context-separator'];
/** `12:5:` starts a matching line, and `12-` starts a context line. */
const PREFIX = /^(\d+)(?:-|:(\d+):|:)/;
const MAX_PREFIX_BYTES = 44;

/** Reads one page of matches from the files, in order, and stops when the page is full. */
export async function readMatches(
  { ripgrep, target, signal }: SearchContext,
  patternFlags: string[],
  files: ListedFile[],
  page: PageOptions,
): Promise<{ matches: LineMatch[]; hasMore: boolean; hasUnreadable: boolean }> {
  const { matches, add, hasMore } = createCollector(page);
  const flags = [...patternFlags, ...FLAGS, `--before-context=${page.before}`, `--after-context=${page.after}`, '--'];
  let hasUnreadable = false;

  for (const batch of batches(files, (file) => (file.rawPath ? Infinity : file.path.length))) {
    // A name that is not UTF-8 cannot be an argument, so that file is passed on standard input.
    const nonUtf8File = batch.find((file) => file.rawPath);
    const stdin =
      nonUtf8File?.rawPath && openSync(Buffer.concat([Buffer.from(`${target.folder}/`), nonUtf8File.rawPath]), 'r');
    try {
      const hadUnreadable = await ripgrep({
        args: [...flags, ...(nonUtf8File ? ['-'] : batch.map((file) => file.path))],
        cwd: target.folder,
        stdin,
        hasText: true,
        signal,
        onRecord: (path, text) => add(nonUtf8File?.path ?? path.toString(), text),
      });
      hasUnreadable ||= hadUnreadable;
    } finally {
      if (stdin !== undefined) closeSync(stdin);
    }
    if (hasMore()) break;
  }
  return { matches, hasMore: hasMore(), hasUnreadable };
}

interface Collector {
  matches: LineMatch[];
  add(path: string, record: Buffer): 'enough' | undefined;
  hasMore(): boolean;
}

/** Attaches each context line to its match, and keeps the matches that are on the page. */
function createCollector({ offset, limit, after }: PageOptions): Collector {
  const matches: LineMatch[] = [];
  let latest: LineMatch | undefined;
  let before: string[] = [];
  let seen = 0;
  let keptLines = 0;

  return {
    matches,
    hasMore: () => seen > offset + matches.length,
    add(path, record) {
      const [prefix = '', number, column] = PREFIX.exec(record.toString('latin1', 0, MAX_PREFIX_BYTES)) ?? [];
      const line = Number(number);
      const text = excerpt(record.subarray(prefix.length), Number(column ?? 1) - 1);
      if (seen >= offset) keptLines++;
      if (prefix.endsWith('-')) {
        (latest?.path === path && line <= latest.line + after ? latest.after : before).push(text);
        return;
      }
      latest = { path, line, text, before, after: [] };
      before = [];
      if (++seen <= offset) return;
      if (matches.length >= limit || (matches.length > 0 && keptLines > MAX_PAGE_LINES)) return 'enough';
      matches.push(latest);
    },
  };
}
