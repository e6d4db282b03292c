import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '@helve/core';
import { codeOf, type Environment } from '@helve/system';
import type { CommandNetwork } from './command-network.ts';
import { connectBy, findRoute, isLocalhost, type Route, requestBy } from './route.ts';
import { destinationOf, splice } from './sockets.ts';

interface ProxyOptions {
  env: Environment;
  /** Finds the command that was given these `user:password` credentials. */
  commandOf(credentials: string): CommandNetwork | undefined;
}

class ProxyError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** These describe one connection, so a proxy does not pass them on. */
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|expect)$/i;
/** Some clients, such as git, send their credentials only after this challenge. */
const ERROR_HEADERS = { 'Proxy-Authenticate': 'Basic realm="Helve"', Connection: 'close' };

/** Creates an HTTP proxy that does not listen: its owner gives it each socket through the `connection` event. */
export function createProxy(options: ProxyOptions): Server {
  // A request may wait for the user, or upload a large file, for any length of time.
  return createServer({ requestTimeout: 0 })
    .on('connect', (incoming, client, head) => {
      client.on('error', () => {});
      tunnel(incoming, client, head, options).catch((error) => {
        const headers = Object.entries(ERROR_HEADERS).map((header) => `${header.join(': ')}\r\n`);
        client.end(`HTTP/1.1 ${statusOf(error)} Stopped by the sandbox\r\n${headers.join('')}\r\n`).resume();
      });
    })
    .on('request', (incoming, response) => {
      forward(incoming, response, options).catch((error) => {
        if (response.headersSent) response.destroy();
        else response.writeHead(statusOf(error), ERROR_HEADERS).end(`${messageOf(error)}\n`);
      });
    });
}

const statusOf = (error: unknown): number => (error instanceof ProxyError ? error.status : 502);

async function tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer, options: ProxyOptions): Promise<void> {
  const server = await connectIfAllowed(incoming, parseUrl(`https://${incoming.url}`), options, connectBy);
  client.write('HTTP/1.1 200 Connection established\r\n\r\n');
  server.write(head);
  splice(client, server);
}

async function forward(incoming: IncomingMessage, response: ServerResponse, options: ProxyOptions): Promise<void> {
  const url = parseUrl(incoming.url ?? '');
  if (url.protocol !== 'http:') throw new ProxyError(400, `Use CONNECT to reach ${url.protocol}// through a proxy.`);
  const answer = await connectIfAllowed(incoming, url, options, async (route) => {
    const outgoing = await requestBy(route, url, { method: incoming.method, headers: endToEndHeaders(incoming) });
    response.on('close', () => outgoing.destroy());
    incoming.pipe(outgoing.on('error', () => {}));
    return (await once(outgoing, 'response'))[0] as IncomingMessage;
  });
  response.writeHead(answer.statusCode ?? 502, endToEndHeaders(answer));
  await pipeline(answer, response);
}

/** Calls `connect` only for a destination that the command may reach. Any failure is reported in the command's result. */
async function connectIfAllowed<Connection>(
  incoming: IncomingMessage,
  url: URL,
  { env, commandOf }: ProxyOptions,
  connect: (route: Route) => Promise<Connection>,
): Promise<Connection> {
  const destination = destinationOf(url);
  const encoded = incoming.headers['proxy-authorization']?.replace(/^basic +/i, '') ?? '';
  const command = commandOf(Buffer.from(encoded, 'base64').toString());
  if (!command) throw new ProxyError(407, "The sandbox's proxy needs the credentials in $HTTPS_PROXY.");
  const refuseFor = (reason: string | undefined): void => {
    if (reason) throw new ProxyError(403, command.reportRefusal(destination, reason));
  };

  refuseFor(await command.authorize(destination));
  try {
    const route = await findRoute(url, env);
    const problems = route.addresses.map((address) => command.addressProblem(destination, address));
    refuseFor(problems.find(Boolean));
    if (incoming.socket.destroyed) throw new Error('The client gave up while it waited.');
    command.hasReachedMachine ||= isLocalhost(destination);
    return await connect(route);
  } catch (error) {
    if (error instanceof ProxyError || incoming.socket.destroyed) throw error;
    throw new ProxyError(502, command.reportFailure(destination, codeOf(error) ?? messageOf(error)));
  }
}

function parseUrl(text: string): URL {
  if (!URL.canParse(text)) throw new ProxyError(400, 'This is a proxy, so a request must name its host.');
  return new URL(text);
}

const endToEndHeaders = ({ headers }: IncomingMessage): IncomingMessage['headers'] =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
