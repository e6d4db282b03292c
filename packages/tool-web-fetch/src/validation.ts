import { ToolError } from '@helve/core';
import { MAX_URL_LENGTH } from './constants.ts';

/** Returns the URL in the form that is judged, shown and fetched, or throws. Without a scheme, it gets `http`. */
export function parseUrl(given: string): string {
  if (given.length > MAX_URL_LENGTH) throw new ToolError(`url is longer than ${MAX_URL_LENGTH} characters.`);
  const text = given.trim().replace(/^(?=[\w.-]+(:\d+)?([/?#]|$))/, 'http://');
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'file:') throw new ToolError('url names a local file. Use Read for it.');
  if (!url || !/^https?:$/.test(url.protocol))
    throw new ToolError('url must be an http or https address, such as https://example.com/docs.');
  if (url.username || url.password)
    throw new ToolError('url has a user name or password, which WebFetch does not send.');
  return url.href;
}
