import { expect, test } from 'bun:test';
import { buildTool, effect } from '@helve/core';
import { createHarness } from '@helve/testkit';
import { z } from 'zod';
import { webFetchTool } from '../src/main.ts';
import { fetchWith, permissions, startSite } from './support.ts';

const redirect = (response, location) => response.writeHead(302, { location }).end();

async function runCustom(definition) {
  const tool = buildTool({
    name: 'Get',
    description: 'A.',
    inputSchema: z.object({}),
    isReadOnly: true,
    ...definition,
  });
  await using harness = createHarness({ tools: [tool], permissions, sandbox: { mode: 'off' } });
  return await harness.run('Get', {});
}

test('a host without a rule is not contacted, and the rule is named', async () => {
  using site = await startSite((response) => response.end('Hello'));
  const result = await fetchWith({ url: site.url }, { permissions: { allow: ['WebFetch'] } });
  expect(result.text).toContain(`WebFetch(domain:127.0.0.1:${site.port})`);
  expect([result.denied, site.requests]).toEqual([true, []]);
});

test('a redirect is asked about only if it leads to another host', async () => {
  using other = await startSite((response) => response.end('Arrived'));
  const target = `http://localhost:${other.port}/%C3%A9`;
  using site = await startSite((response, { url }) => redirect(response, url === '/' ? '/next' : target));
  expect((await fetchWith({ url: site.url })).denied).toBe(true);
  expect(other.requests).toEqual([]);

  const asked = [];
  const result = await fetchWith({ url: site.url }, { permissions: {}, approve: (request) => asked.push(request) > 0 });
  expect(asked.map(({ kind }) => kind)).toEqual(['call', 'further']);
  expect(asked[1].reasons[0]).toBe(`The page redirects to ${target}.`);
  expect(result.text).toBe(`[Fetched from ${target}]\nArrived`);
});

test.each([
  ['/', 'more than 10 times'],
  ['file:///etc/hosts', 'Only an http:// or https:// URL'],
  ['http://[', 'not a URL'],
])('a redirect to %s is refused', async (location, message) => {
  using site = await startSite((response) => redirect(response, location));
  expect((await fetchWith({ url: site.url })).text).toContain(message);
});

test('a response that never ends is stopped by the size limit, the time limit or an interruption', async () => {
  const interruption = new AbortController();
  using site = await startSite((response, { url }) => {
    if (url === '/interrupt') interruption.abort();
    if (url !== '/silent') response.write('x'.repeat(2000));
  });
  const get = async (path, options) =>
    (await runCustom({ execute: (_, { fetch }) => fetch(site.url + path, options) })).text;
  expect(await get('/', { maxBytes: 1000 })).toContain('limit of 1000 bytes');
  for (const path of ['/', '/silent']) expect(await get(path, { timeoutMs: 100 })).toContain('more than 0.1 s');
  await using harness = createHarness({ tools: [webFetchTool], permissions });
  const result = await harness.run('WebFetch', { url: `${site.url}/interrupt` }, { signal: interruption.signal });
  expect(result.text).toContain('interrupted');
});

test('https to a server without TLS fails, and is not retried as http', async () => {
  using site = await startSite((response) => response.end('Hello'));
  const { text } = await fetchWith({ url: site.url.replace('http:', 'https:') });
  expect([text.includes('could not be fetched'), site.requests]).toEqual([true, []]);
});

test('a tool cannot fetch before its call is approved', async () => {
  using site = await startSite((response) => response.end());
  const result = await runCustom({
    effects: () => [effect.network(site.url)],
    validateInput: (_, { fetch }) => fetch(site.url),
    execute: () => '',
  });
  expect([result.text, site.requests]).toEqual(['Get cannot use the network before its call is approved.', []]);
});

test("the user's proxy carries http for a host that a rule names, and a tunnel for an upgraded URL", async () => {
  using proxy = await startSite((response, { headers }) => response.end(headers['proxy-authorization']));
  proxy.server.on('connect', ({ url }, socket) => {
    proxy.requests.push(url);
    socket.end('HTTP/1.1 403 No\r\n\r\n');
  });
  const through = (rule) =>
    fetchWith(
      { url: 'http://docs.invalid/a' },
      { permissions: { allow: [rule] }, env: { ALL_PROXY: `http://me:pw@127.0.0.1:${proxy.port}` } },
    );
  expect((await through('WebFetch(domain:docs.invalid)')).text).toBe(`Basic ${btoa('me:pw')}`);
  expect((await through('WebFetch')).text).toMatch(/answered 403.*Plain http needs the rule/);
  expect(proxy.requests).toEqual(['http://docs.invalid/a', 'docs.invalid:443']);
});
