import { type Search, type SearchScope, type TextQuery, ToolError } from '@helve/core';
import type { Guard } from '@helve/core/guard';
import { readMatches } from './lines.ts';
import { type Listing, listFiles, type SearchContext } from './listing.ts';
import { createRipgrep, type RipgrepOptions } from './ripgrep.ts';
import { authorizeTarget } from './target.ts';

const TIME_LIMIT_MS = 30_000;
const MAX_PREFILTER_LENGTH = 200;

export function createSearch(options: RipgrepOptions & { timeLimitMs?: number }): (guard: Guard) => Search {
  const { timeLimitMs = TIME_LIMIT_MS } = options;
  const ripgrep = createRipgrep(options);

  return (guard) => {
    async function runSearch<Result>(
      query: SearchScope,
      search: (context: SearchContext) => Promise<Result>,
    ): Promise<Result> {
      // The time limit starts after this call, because it may wait for the user's approval.
      const target = await authorizeTarget(query, guard);
      const controller = new AbortController();
      const timer = setTimeout(() => controller.abort(timeoutError(target.folder, timeLimitMs)), timeLimitMs);
      const abort = (): void => controller.abort(guard.signal.reason);
      guard.signal.addEventListener('abort', abort);
      try {
        guard.signal.throwIfAborted();
        return await search({ ripgrep, target, programs: options, signal: controller.signal });
      } finally {
        clearTimeout(timer);
        guard.signal.removeEventListener('abort', abort);
      }
    }

    async function page(query: SearchScope, flags: string[]): Promise<Listing> {
      const { offset = 0, limit } = query;
      const listing = await runSearch(query, (context) => listFiles(context, flags, offset + limit));
      return { ...listing, files: listing.files.slice(offset) };
    }

    async function pathPage(query: SearchScope, flags: string[]): ReturnType<Search['files']> {
      const { files, sum: _, ...rest } = await page(query, flags);
      return { paths: files.map((file) => file.path), ...rest };
    }

    return {
      files: (query) => pathPage(query, prefilterFlags(query.containing)),
      filesMatching: (query) => pathPage(query, ['--files-with-matches', '--binary', ...patternFlags(query)]),
      async counts(query) {
        const listing = await page(query, ['--count', '--with-filename', '--binary', ...patternFlags(query)]);
        return { ...listing, files: listing.files.map(({ path, count }) => ({ path, count })) };
      },
      lines: (query) =>
        runSearch(query, async (context) => {
          const { offset = 0, limit, before = 0, after = 0 } = query;
          const { file } = context.target;
          const flags = patternFlags(query);
          // Each listed file has a match, so this many files fill the page and show whether there is another page.
          const { files, hasUnreadable, binaryMatches }: Omit<Listing, 'total' | 'sum'> = file
            ? { files: [{ path: file, count: 0 }], hasUnreadable: false }
            : await listFiles(context, ['--files-with-matches', '--binary', ...flags], offset + limit + 1);
          const found = await readMatches(context, flags, files, { offset, limit, before, after });
          return { ...found, binaryMatches, hasUnreadable: hasUnreadable || found.hasUnreadable };
        }),
    };
  };
}

function patternFlags({ pattern, ignoreCase, multiline }: TextQuery): string[] {
  return [
    '--engine=auto',
    '--crlf',
    ...(ignoreCase ? ['--ignore-case'] : []),
    ...(multiline ? ['--multiline', '--multiline-dotall'] : []),
    '--regexp',
    pattern,
  ];
}

/**
 * Flags that preselect the files that may contain `text`. Only printable ASCII is searched for, because its bytes do
 * not depend on the encoding or the line endings.
 */
function prefilterFlags(text = ''): string[] {
  const longest = (text.match(/[ -~]+/g) ?? []).reduce((best, run) => (run.length > best.length ? run : best), '');
  if (!longest) return ['--files'];
  const bytes = [...longest.slice(0, MAX_PREFILTER_LENGTH)].map((each) => `\\x${each.charCodeAt(0).toString(16)}`);
  // UTF-16 without a BOM has a zero byte between the characters, and would be skipped as binary.
  return ['--files-with-matches', '--text', '--regexp', `${bytes.join('')}|${bytes.join('\\x00')}`];
}

function timeoutError(folder: string, limitMs: number): ToolError {
  return new ToolError(`The search of ${folder} was stopped after ${limitMs / 1000} s. Give a narrower path or glob.`);
}
