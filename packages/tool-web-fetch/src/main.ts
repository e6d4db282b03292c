import { buildTool, effect, type Tool } from '@helve/core';
import { ACCEPT, ERROR_PAGE_LENGTH, NAME, PAGE_LENGTH } from './constants.ts';
import { RecentResponses } from './paging/recent-responses.ts';
import { PROMPT } from './prompt.ts';
import { inputSchema, type WebFetchData, type WebFetchInput } from './types.ts';
import { bracketed, excerptOf, positionNote } from './utils.ts';
import { parseUrl } from './validation.ts';

export type { WebFetchData, WebFetchInput } from './types.ts';

const recent = new RecentResponses();

/** Fetches a web page as Markdown, or plain text, JSON or the text of a PDF. */
export const webFetchTool: Tool<WebFetchInput, WebFetchData, unknown, typeof NAME> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  isReadOnly: true,
  isConcurrencySafe: true,
  effects: ({ url }) => [effect.network(parseUrl(url))],

  async execute(input, { fetch, signal, tempDir }) {
    const requested = parseUrl(input.url);
    // Each runtime has its own temporary folder, so none is given a response that was fetched under another's rules.
    const key = `${tempDir} ${requested}`;
    const response = (input.offset && recent.get(key)) || (await fetch(requested, { accept: ACCEPT }));
    const { url, status, body } = response;
    const isError = status >= 300;
    const range = isError ? { start: 0, length: ERROR_PAGE_LENGTH } : { start: input.offset ?? 0, length: PAGE_LENGTH };
    const excerpt = await excerptOf(response, range, signal);
    const { text, start, end, hasMore } = excerpt;
    if (hasMore && !isError) recent.keep(key, response);
    else if (!input.offset) recent.forget(key);
    const lines = isError
      ? [`${url} answered with status ${status}.`, text.trim()]
      : [bracketed(url !== requested && `Fetched from ${url}`), text.trimEnd(), bracketed(positionNote(excerpt))];
    const data = { url, status, size: body.length, start, end, hasMore };
    return { content: lines.filter(Boolean).join('\n'), data, isError };
  },
});
