import { once } from 'node:events';
import { connect, createServer, isIP, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { ConnectionOptions } from 'node:tls';
import type { Destination } from '@helve/core/guard';

export const LOOPBACK = '127.0.0.1';

export const destinationOf = ({ hostname, port, protocol }: URL): Destination => ({
  host: hostname,
  port: Number(port || (protocol === 'https:' ? 443 : 80)),
});

/** The host of a URL, without the brackets of an IPv6 address. */
export const bareHostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

/** The certificate is checked against the URL's host, whichever address `options` lead to. */
export async function connectTls(url: URL, options: ConnectionOptions): Promise<Socket> {
  const host = bareHostOf(url);
  return (await import('node:tls')).connect({ ...options, host, servername: isIP(host) ? undefined : host });
}

/** Listens on the machine's loopback. Port 0 takes any free port. */
export async function listenOnMachine(port: number): Promise<Server> {
  const server = createServer().listen(port, LOOPBACK);
  await once(server, 'listening');
  return server;
}

/** Connects to the first of these IP addresses that answers, without looking up any name. */
export async function dial(addresses: readonly string[], port: number, signal?: AbortSignal): Promise<Socket> {
  const found = addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  const socket = connect({
    host: 'resolved.invalid',
    port,
    signal,
    autoSelectFamily: true,
    lookup: (_name, _options, done) => queueMicrotask(() => done(null, found)),
  });
  await once(socket, 'connect');
  return socket.setNoDelay(true).on('error', () => {});
}

/** Copies in both directions with backpressure. Either side may finish writing before the other. */
export function splice(first: Duplex, second: Duplex): void {
  const copy = (from: Duplex, to: Duplex): void => {
    const abandon = (): void => void (from.readableEnded ? to.end(() => to.destroy()) : to.destroy());
    from.allowHalfOpen = true;
    if (from.destroyed) abandon();
    else from.on('error', abandon).on('close', abandon).pipe(to);
  };
  copy(first, second);
  copy(second, first);
}
