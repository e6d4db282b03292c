import { once } from 'node:events';
import { request as requestHttp } from 'node:http';
import type { Socket } from 'node:net';
import type { Destination } from '@helve/core/guard';
import type { Environment } from '@helve/system';

/** Returns the user's own proxy for a destination, from `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`. */
export function upstreamFor(destination: Destination, scheme: 'http' | 'https', env: Environment): URL | undefined {
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const value = variable(`${scheme}_proxy`) || variable('all_proxy');
  const exceptions =
    variable('no_proxy')
      ?.toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  if (!value || exceptions.some((entry) => isException(entry, destination))) return undefined;
  const url = value.includes('://') ? value : `http://${value}`;
  // The value is left out of the message, because it may hold a password.
  if (!/^https?:/i.test(url) || !URL.canParse(url))
    throw new Error(`${scheme.toUpperCase()}_PROXY must be an http:// or https:// address`);
  return new URL(url);
}

function isException(entry: string, { host, port }: Destination): boolean {
  const domain = entry.replace(/^\*?\./, '');
  return entry === '*' || [host, `${host}:${port}`].some((name) => name === domain || name.endsWith(`.${domain}`));
}

export function upstreamHeaders({ username, password }: URL): Record<string, string> {
  if (!username) return {};
  const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  return { 'proxy-authorization': `Basic ${credentials}` };
}

export const requesterFor = async ({ protocol }: URL): Promise<typeof requestHttp> =>
  protocol === 'https:' ? (await import('node:https')).request : requestHttp;

/** Opens a tunnel through the user's proxy. */
export async function tunnelThrough(upstream: URL, { host, port }: Destination): Promise<Socket> {
  const path = `${host}:${port}`;
  const headers = { host: path, ...upstreamHeaders(upstream) };
  const request = (await requesterFor(upstream))(upstream.origin, { method: 'CONNECT', path, headers, agent: false });
  const [{ statusCode }, socket, head] = await once(request.end(), 'connect');
  socket.on('error', () => {});
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy ${upstream.host} answered ${statusCode}`);
  }
  if (head.length > 0) socket.unshift(head);
  return socket;
}
