import { once } from 'node:events';
import { createServer } from 'node:http';
import { createHarness } from '@helve/testkit';
import { webFetchTool } from '../src/main.ts';

export const permissions = { allow: ['WebFetch(domain:127.0.0.1)'] };

/** A server on loopback that records the URL of each request. */
export async function startSite(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    handle(response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const close = () => void server.close().closeAllConnections();
  return { server, port, url: `http://127.0.0.1:${port}`, requests, close, [Symbol.dispose]: close };
}

export async function fetchWith(input, options) {
  await using harness = createHarness({ tools: [webFetchTool], permissions, sandbox: { mode: 'off' }, ...options });
  return await harness.run('WebFetch', input);
}
