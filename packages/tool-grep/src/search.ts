import {
  countThatFit,
  limitList,
  quoteIfUnprintable,
  relativeIfInside,
  type SearchCoverage,
  type TextQuery,
  type ToolContext,
} from '@helve/core';
import { DEFAULT_LIMIT, MAX_LIMIT, MAX_LISTED_BINARY_FILES } from './constants.ts';
import type { GrepData, GrepInput } from './types.ts';
import { formatMatch, hasGapBetween } from './utils.ts';

/** One page of results, each with its text. */
interface ResultPage extends SearchCoverage {
  /** `underHeading` is the same text for a list in which each file is named once. */
  results: { path: string; text: string; underHeading?: string }[];
  hasMore: boolean;
  /** The phrase that follows the range in the paging notice, such as "of 12 files". */
  unit: string;
  summary?: string;
}

type ModeSearch = (
  query: TextQuery & { offset: number },
  input: GrepInput,
  context: ToolContext,
) => Promise<ResultPage>;

const SEARCH_BY_MODE: Record<GrepData['mode'], ModeSearch> = {
  async files_with_matches(query, _, { search, cwd }) {
    const { paths, total, ...coverage } = await search.filesMatching(query);
    const results = paths.map((path) => ({ path, text: listedPath(path, cwd) }));
    return { results, ...coverage, hasMore: query.offset + paths.length < total, unit: `of ${total} files` };
  },
  async count(query, _, { search, cwd }) {
    const { files, total, sum, ...coverage } = await search.counts(query);
    const results = files.map(({ path, count }) => ({ path, text: `${listedPath(path, cwd)}:${count}` }));
    const summary = total > 1 ? `[${sum} in all, in ${total} files.]` : undefined;
    return { results, ...coverage, hasMore: query.offset + files.length < total, unit: `of ${total} files`, summary };
  },
  async content(query, input, { search, cwd }) {
    const { before, after } = contextLinesOf(input);
    const { matches, ...rest } = await search.lines({ ...query, before, after });
    const results = matches.map((match, index) => {
      const [path, previous, isNumbered] = [listedPath(match.path, cwd), matches[index - 1], input['-n'] ?? true];
      if (before + after === 0) return { path: match.path, text: formatMatch(match, path, isNumbered) };
      const divider = hasGapBetween(previous, match) ? '--\n' : '';
      const heading = previous?.path === match.path ? divider : `${previous ? '\n' : ''}${path}\n`;
      return {
        path: match.path,
        text: divider + formatMatch(match, path, isNumbered),
        underHeading: heading + formatMatch(match, undefined, isNumbered),
      };
    });
    return { ...rest, results, unit: 'of the matching lines' };
  },
};

export async function grep(
  input: GrepInput,
  context: ToolContext,
  { headings }: { headings: boolean },
): Promise<{ content: string; data: GrepData }> {
  const { pattern, glob, type, multiline, offset = 0, head_limit = DEFAULT_LIMIT } = input;
  const { before, after } = contextLinesOf(input);
  const mode = input.output_mode ?? (before + after > 0 ? 'content' : 'files_with_matches');
  // Models write 0 for "no limit".
  const limit = Math.min(head_limit || MAX_LIMIT, MAX_LIMIT);
  const query = { pattern, path: input.path || '.', glob, type, multiline, ignoreCase: input['-i'], offset, limit };
  const page = await SEARCH_BY_MODE[mode](query, input, context);

  const shown = page.results.slice(0, countThatFit(page.results.map(({ text }) => text)));
  const end = offset + shown.length;
  const isTruncated = page.hasMore || shown.length < page.results.length;
  const lines = shown.flatMap(({ text }) => text.split('\n'));
  const notices = [
    shown.length === 0 &&
      (page.binaryMatches && !offset ? 'No matches in text files.' : await explainNoMatch(query, context)),
    page.summary,
    isTruncated && `[Showing ${offset + 1} to ${end} ${page.unit}. For more, use offset ${end}, or narrow the search.]`,
    page.binaryMatches && binaryNotice(page.binaryMatches, context.cwd),
    page.hasUnreadable && '[Some files or folders could not be read, so there may be more.]',
  ];
  const paths = [...new Set(shown.map(({ path }) => listedPath(path, context.cwd)))];
  return {
    content: [
      ...shown.map(({ text, underHeading = text }) => (headings ? underHeading : text)),
      ...notices.filter(Boolean),
    ].join('\n'),
    data: { mode, lines, shown: shown.length, paths, ...(isTruncated && { nextOffset: end }) },
  };
}

function contextLinesOf(input: GrepInput): { before: number; after: number } {
  const around = input['-C'] ?? input.context ?? 0;
  return { before: input['-B'] ?? around, after: input['-A'] ?? around };
}

/** A model treats "no matches" as proof that the text is absent, so this names any likely mistake in the query. */
async function explainNoMatch(query: TextQuery, { search }: ToolContext): Promise<string> {
  if (query.offset) return `No matches at offset ${query.offset} or later.`;
  if (query.glob && (await search.files({ ...query, limit: 1 })).total === 0) {
    return 'No matches, as no file fits. glob is relative to path, and an ignored folder must be given as path.';
  }
  return query.pattern.includes('\\|') ? 'No matches. For "or", write | with no backslash.' : 'No matches.';
}

function binaryNotice(paths: string[], cwd: string): string {
  const names = limitList(paths, MAX_LISTED_BINARY_FILES, (path) => listedPath(path, cwd)).join(', ');
  return `[Skipped binary files that match: ${names}. To search one, give it as path.]`;
}

const listedPath = (path: string, cwd: string): string => quoteIfUnprintable(relativeIfInside(cwd, path));
