import { type Search, type SearchScope, type TextQuery, ToolError } from '@helve/core';
import type { Guard } from '@helve/core/guard';
import { readMatches } from './lines.ts';
import { type Listing, listFiles, type Session } from './listing.ts';
import { createRipgrep, type RipgrepOptions } from './ripgrep.ts';
import { openScope } from './scope.ts';

const TIME_LIMIT_MS = 30_000;
const MAX_HINT_LENGTH = 200;

export function createSearch(options: RipgrepOptions & { timeLimitMs?: number }): (guard: Guard) => Search {
  const { timeLimitMs = TIME_LIMIT_MS } = options;
  const ripgrep = createRipgrep(options);

  return (guard) => {
    async function within<Result>(query: SearchScope, search: (session: Session) => Promise<Result>): Promise<Result> {
      // The clock starts after this, since the user may be asked.
      const scope = await openScope(query, guard);
      const clock = new AbortController();
      const timer = setTimeout(() => clock.abort(tooSlow(scope.folder, timeLimitMs)), timeLimitMs);
      const abort = (): void => clock.abort(guard.signal.reason);
      guard.signal.addEventListener('abort', abort);
      try {
        guard.signal.throwIfAborted();
        return await search({ ripgrep, scope, signal: clock.signal });
      } finally {
        clearTimeout(timer);
        guard.signal.removeEventListener('abort', abort);
      }
    }

    async function page(query: SearchScope, flags: string[]): Promise<Listing> {
      const { offset = 0, limit } = query;
      const listing = await within(query, (session) => listFiles(session, flags, offset + limit));
      return { ...listing, files: listing.files.slice(offset) };
    }

    async function pathPage(query: SearchScope, flags: string[]): ReturnType<Search['files']> {
      const { files, total, hasUnreadable } = await page(query, flags);
      return { paths: files.map((file) => file.path), total, hasUnreadable };
    }

    return {
      files: (query) => pathPage(query, hintFlags(query.containing)),
      filesMatching: (query) => pathPage(query, ['--files-with-matches', ...patternFlags(query)]),
      async counts(query) {
        const listing = await page(query, ['--count', '--with-filename', ...patternFlags(query)]);
        return { ...listing, files: listing.files.map(({ path, count }) => ({ path, count })) };
      },
      lines: (query) =>
        within(query, async (session) => {
          const { offset = 0, limit, before = 0, after = 0 } = query;
          const { file } = session.scope;
          const flags = patternFlags(query);
          // Each listed file has a match, so this many fill the page and show whether another follows.
          const { files, hasUnreadable } = file
            ? { files: [{ path: file, count: 0 }], hasUnreadable: false }
            : await listFiles(session, ['--files-with-matches', ...flags], offset + limit + 1);
          const found = await readMatches(session, flags, files, { offset, limit, before, after });
          return { ...found, hasUnreadable: hasUnreadable || found.hasUnreadable };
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

/** Only a run of printable ASCII is the same bytes whatever a file's encoding and line ends. */
function hintFlags(text = ''): string[] {
  const longest = (text.match(/[ -~]+/g) ?? []).reduce((best, run) => (run.length > best.length ? run : best), '');
  if (!longest) return ['--files'];
  const bytes = [...longest.slice(0, MAX_HINT_LENGTH)].map((each) => `\\x${each.charCodeAt(0).toString(16)}`);
  // UTF-16 without a BOM has a zero between them, and would be passed over as binary.
  return ['--files-with-matches', '--text', '--regexp', `${bytes.join('')}|${bytes.join('\\x00')}`];
}

function tooSlow(folder: string, limitMs: number): ToolError {
  return new ToolError(`The search of ${folder} was stopped after ${limitMs / 1000} s. Give a narrower path or glob.`);
}
