import { describe, expect, setDefaultTimeout, test } from 'bun:test';
import { connect } from './support/connect.ts';
import { entryOf, listen, startEverything } from './support/everything.ts';

setDefaultTimeout(30_000);

describe('server-everything', () => {
  const SLOW = 'mcp__e__trigger-long-running-operation';

  test.each(['stdio', 'streamableHttp', 'sse'])(
    'over %s: text, images, structure, progress, cancelling',
    async (transport) => {
      using server = await startEverything(transport);
      await using mcp = await connect({ e: server.entry });
      expect((await mcp.run('mcp__e__echo', { message: 'héllo' })).text).toBe('Echo: héllo');
      expect((await mcp.run('mcp__e__echo', {})).isError).toBe(true);
      expect((await mcp.run('mcp__e__get-tiny-image', {})).content.at(-1).mediaType).toBe('image/png');
      expect((await mcp.run('mcp__e__get-structured-content', { location: 'Chicago' })).data).toHaveProperty(
        'humidity',
      );
      expect((await mcp.run(SLOW, { duration: 0.2, steps: 4 })).progress[0]).toEqual({ message: '25%' });

      const abort = new AbortController();
      const options = { signal: abort.signal, onProgress: () => abort.abort() };
      expect((await mcp.run(SLOW, { duration: 100, steps: 1000 }, options)).text).toMatch(/interrupted/i);
      expect((await mcp.run('mcp__e__get-sum', { a: 1, b: 2 })).text).toContain('3');
    },
  );

  test('the call fails if the server dies during an HTTP response', async () => {
    using server = await startEverything('streamableHttp');
    await using mcp = await connect({ e: server.entry });
    const onProgress = () => server.child.kill('SIGKILL');
    expect((await mcp.run(SLOW, { duration: 100, steps: 1000 }, { onProgress })).text).toContain('was lost');
    expect((await mcp.run('mcp__e__echo', { message: 'a' })).text).toContain('is down. It could not be reached');
  });
});

test('server-filesystem writes, reads and refuses', async () => {
  await using mcp = await connect({ fs: { command: process.execPath, args: [entryOf('filesystem'), '.'] } });
  const path = mcp.folder.path('a.txt');
  await mcp.run('mcp__fs__write_file', { path, content: 'one\ntwo' });
  expect(mcp.folder.read('a.txt')).toBe('one\ntwo');
  expect((await mcp.run('mcp__fs__read_text_file', { path })).text).toBe('one\ntwo');
  expect((await mcp.run('mcp__fs__list_directory', { path: mcp.folder.home })).isError).toBe(true);
});

test('headers are sent, and an authorization error mentions them', async () => {
  const seen = [];
  using server = listen(({ headers }) => {
    seen.push(headers.get('authorization'));
    return new Response('no', { status: 401 });
  });
  await using mcp = await connect({ s: { url: server.url.href, headers: { Authorization: 'Bearer dummy' } } });
  expect(seen).toEqual(['Bearer dummy']);
  expect(mcp.state('s').reason).toBe('It answered HTTP 401. Check the credentials in its "headers".');
});

test('a server that speaks only the 2026 protocol works over both transports', async () => {
  const file = `${import.meta.dir}/support/modern-server.ts`;
  using server = listen((await import(file)).handler.fetch);
  await using mcp = await connect({ far: { url: server.url.href }, near: { command: process.execPath, args: [file] } });
  expect(mcp.servers.states().map((state) => state.reason)).toEqual([undefined, undefined]);
  for (const name of ['mcp__far__era', 'mcp__near__era']) expect((await mcp.run(name, {})).text).toBe('modern');
});
