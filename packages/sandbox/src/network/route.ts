// How this machine reaches a destination. The sandbox's proxy and the host's `fetch` both connect through here.

import { lookup } from 'node:dns/promises';
import { type ClientRequest, type RequestOptions, request } from 'node:http';
import { isIP, type Socket } from 'node:net';
import type { Destination } from '@helve/core/guard';
import type { Environment } from '@helve/system';
import { bareHostOf, connectTls, destinationOf, dial, LOOPBACK } from './sockets.ts';
import { dialUpstream, tunnelThrough, upstreamFor, upstreamHeaders } from './upstream.ts';

/** The caller must check `addresses`. They are the ones that are dialled, unless the user's proxy is `upstream`. */
export interface Route {
  destination: Destination;
  addresses: string[];
  upstream?: URL;
}

export const isLocalhost = ({ host }: Destination): boolean => ['localhost', LOOPBACK, '[::1]'].includes(host);

/** Looks the name up. No later step looks it up again. */
export async function findRoute(url: URL, env: Environment): Promise<Route> {
  const destination = destinationOf(url);
  const scheme = url.protocol === 'https:' ? 'https' : 'http';
  const upstream = isLocalhost(destination) ? undefined : upstreamFor(destination, scheme, env);
  // Behind the user's proxy, this machine may be unable to resolve outside names.
  const addresses = await resolve(url).catch((error) => (upstream ? [] : Promise.reject(error)));
  return { destination, addresses, upstream };
}

export const connectBy = ({ destination, addresses, upstream }: Route, signal?: AbortSignal): Promise<Socket> =>
  upstream ? tunnelThrough(upstream, destination, signal) : dial(addresses, destination.port, signal);

/** Starts a request, which the caller must end. The signal destroys it at any stage. */
export async function requestBy(
  route: Route,
  url: URL,
  options: Pick<RequestOptions, 'method' | 'signal'> & { headers: NodeJS.Dict<string | string[]> },
): Promise<ClientRequest> {
  const { upstream } = route;
  const headers = { ...options.headers, host: url.host };
  const path = url.pathname + url.search;
  if (upstream && url.protocol === 'http:') {
    const proxy = await dialUpstream(upstream, options.signal);
    const target = { path: url.origin + path, headers: { ...headers, ...upstreamHeaders(upstream) } };
    return request({ ...options, ...target, createConnection: () => proxy });
  }
  const socket = await connectBy(route, options.signal);
  const connection = url.protocol === 'https:' ? await connectTls(url, { socket }) : socket;
  return request({ ...options, path, headers, createConnection: () => connection });
}

async function resolve(url: URL): Promise<string[]> {
  const name = bareHostOf(url);
  return isIP(name) ? [name] : (await lookup(name, { all: true })).map(({ address }) => address);
}
