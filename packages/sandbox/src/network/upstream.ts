import { once } from 'node:events';
import { request } from 'node:http';
import { BlockList, connect, isIPv4, type Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { messageOf } from '@helve/core';
import type { Destination } from '@helve/core/guard';
import { codeOf, type Environment } from '@helve/system';
import { bareHostOf, connectTls, destinationOf } from './sockets.ts';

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
  const [, network = '', bits] = /^([\d.]+)\/(3[0-2]|[12]?\d)$/.exec(entry) ?? [];
  if (isIPv4(network)) {
    const range = new BlockList();
    range.addSubnet(network, Number(bits));
    return isIPv4(host) && range.check(host);
  }
  const domain = entry.replace(/^\*?\./, '');
  return entry === '*' || [host, `${host}:${port}`].some((name) => name === domain || name.endsWith(`.${domain}`));
}

export function upstreamHeaders({ username, password }: URL): Record<string, string> {
  if (!username) return {};
  // Unlike decodeURIComponent, this accepts a `%` that the user did not encode.
  const credentials = Buffer.from(percentDecode(`${username}:${password}`)).toString('base64');
  return { 'proxy-authorization': `Basic ${credentials}` };
}

/** The connection is made here, because an HTTPS request would check the proxy's certificate against its `Host` header. */
export async function dialUpstream(upstream: URL, signal?: AbortSignal): Promise<Socket> {
  const isSecure = upstream.protocol === 'https:';
  const address = { host: bareHostOf(upstream), port: destinationOf(upstream).port, signal };
  const socket = isSecure ? await connectTls(upstream, address) : connect(address);
  await once(socket, isSecure ? 'secureConnect' : 'connect').catch((error) => {
    throw new Error(`the connection to the proxy ${upstream.host} failed with ${codeOf(error) ?? messageOf(error)}`);
  });
  return socket.on('error', () => {});
}

/** Opens a tunnel through the user's proxy. */
export async function tunnelThrough(upstream: URL, { host, port }: Destination, signal?: AbortSignal): Promise<Socket> {
  const path = `${host}:${port}`;
  const headers = { host: path, ...upstreamHeaders(upstream) };
  const connection = await dialUpstream(upstream, signal);
  const outgoing = request({ method: 'CONNECT', path, headers, createConnection: () => connection });
  const [{ statusCode }, socket, head] = await once(outgoing.end(), 'connect');
  socket.on('error', () => {});
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy ${upstream.host} answered ${statusCode}`);
  }
  if (head.length > 0) socket.unshift(head);
  return socket;
}
