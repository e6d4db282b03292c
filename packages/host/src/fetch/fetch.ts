import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { type FetchOptions, type FetchResponse, isToolError, messageOf, ToolError } from '@helve/core';
import type { FetchPermit, Guard } from '@helve/core/guard';
import { findRoute, requestBy } from '@helve/sandbox/route';
import { codeOf, type Environment } from '@helve/system';
import { ACCEPT_ENCODING, readBody } from './body.ts';

const MEGABYTE = 2 ** 20;
const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

const CAUSES: Record<string, string> = {
  ENOTFOUND: 'there is no such host',
  EAI_AGAIN: 'the name could not be looked up, so this machine may be offline',
  ECONNREFUSED: 'the connection was refused',
  ERR_SSL_WRONG_VERSION_NUMBER: 'the server does not use https on that port',
  ECONNRESET: 'the server closed the connection',
};

interface Exchange {
  accept: string;
  maxBytes: number;
  env: Environment;
  signal: AbortSignal;
}

/** Implements `context.fetch`. The guard authorizes each URL before its host is looked up. */
export async function guardedFetch(
  text: string,
  { accept = '*/*', maxBytes = 10 * MEGABYTE, timeoutMs = 30_000 }: FetchOptions = {},
  guard: Guard,
  env: Environment,
): Promise<FetchResponse> {
  const given = parseUrl(text);
  let permit = await guard.authorizeFetch(given);
  let remainingMs = timeoutMs;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const { url } = permit;
    const startedAt = performance.now();
    const signal = AbortSignal.any([guard.signal, AbortSignal.timeout(Math.max(0, Math.ceil(remainingMs)))]);
    // A lookup cannot be aborted, so the signal is awaited too.
    const aborted = once(signal, 'abort').then(() => Promise.reject(signal.reason));
    const outcome = await Promise.race([get(permit, { accept, maxBytes, env, signal }), aborted]).catch((error) => {
      if (isToolError(error) || guard.signal.aborted) throw error;
      const cause = signal.aborted ? `it took more than ${timeoutMs / 1000} s` : causeOf(error);
      const advice = redirects === 0 && url.protocol !== given.protocol ? upgradeAdvice(url) : '';
      throw new ToolError(`${url.href} could not be fetched: ${cause}.${advice}`, { cause: error });
    });
    if (!(outcome instanceof URL)) return outcome;
    remainingMs -= performance.now() - startedAt;
    permit = await guard.authorizeFetch(outcome, url);
  }
  throw new ToolError(`${given.href} redirects more than ${MAX_REDIRECTS} times. It may need cookies or a login.`);
}

/** Makes one request. Returns the next URL if the response is a redirect. */
async function get(
  { url, addressProblem }: FetchPermit,
  { accept, maxBytes, env, signal }: Exchange,
): Promise<FetchResponse | URL> {
  const route = await findRoute(url, env);
  const problem = route.addresses.map(addressProblem).find(Boolean);
  if (problem) throw new ToolError(`${url.host} was not contacted: ${problem}.`);
  signal.throwIfAborted();
  const headers = { accept, 'accept-encoding': ACCEPT_ENCODING, 'user-agent': 'Helve' };
  const request = await requestBy(route, url, { headers, signal });
  try {
    const [response] = (await once(request.on('error', () => {}).end(), 'response')) as [IncomingMessage];
    const {
      statusCode: status = 0,
      headers: { location, 'content-type': contentType = '' },
    } = response;
    // Headers are decoded as Latin-1, but browsers read a location as UTF-8.
    if (location && REDIRECT_STATUSES.includes(status))
      return parseUrl(Buffer.from(location, 'latin1').toString(), url);
    const body = await readBody(response, maxBytes);
    if (body) return { url: url.href, status, contentType, body };
    const limit = maxBytes < MEGABYTE ? `${maxBytes} bytes` : `${Math.floor(maxBytes / MEGABYTE)} MB`;
    throw new ToolError(`${url.href} is larger than the limit of ${limit}. Download it with a command instead.`);
  } finally {
    request.destroy();
  }
}

/** Drops any user name and password, which are never sent. */
function parseUrl(text: string, base?: URL): URL {
  if (!URL.canParse(text, base))
    throw new ToolError(base ? `${base.href} redirects to something that is not a URL.` : `${text} is not a URL.`);
  return Object.assign(new URL(text, base), { username: '', password: '' });
}

/** A certificate's error quotes names that the server chose, so control characters are removed. */
const causeOf = (error: unknown): string =>
  CAUSES[codeOf(error) ?? ''] ??
  messageOf(error)
    .replace(/\p{Cc}+/gu, ' ')
    .replace(/[.: ]+$/, '');

const upgradeAdvice = ({ hostname }: URL): string =>
  ` It was tried with https. Plain http needs the rule WebFetch(domain:${hostname}).`;
