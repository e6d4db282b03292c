import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '@helve/core';

interface Callback {
  url: string;
  state: string;
  /** Waits for the browser, and returns the query that it came back with. */
  query(signal: AbortSignal): Promise<URLSearchParams>;
  close(): void;
}

/** Listens on loopback for the browser's return. A request without the right `state` is refused and changes nothing. */
export async function listenForCallback(fixedPort: number | undefined): Promise<Callback> {
  const state = crypto.randomUUID();
  let received: URLSearchParams | undefined;
  const server = createServer((request, response) => {
    const query = new URLSearchParams(request.url?.replace(/^\/callback\?/, ''));
    const isExpected = query.get('state') === state;
    response.writeHead(isExpected ? 200 : 400, { 'content-type': 'text/plain', connection: 'close' });
    response.end(isExpected ? 'You can close this page and return to Helve.' : 'This is not the current login.');
    if (!isExpected) return;
    received = query;
    server.emit('callback');
  });
  await once(server.listen(fixedPort ?? 0, '127.0.0.1'), 'listening').catch((error) => {
    throw new Error(`${messageOf(error)} Free the port, or change "oauth.callbackPort".`);
  });
  const { port } = server.address() as AddressInfo;
  return {
    // A client that was registered by hand for Claude Code has the address with `localhost`.
    url: `http://${fixedPort ? 'localhost' : '127.0.0.1'}:${port}/callback`,
    state,
    async query(signal) {
      while (!received) await once(server, 'callback', { signal });
      return received;
    },
    close: () => void server.close(),
  };
}
