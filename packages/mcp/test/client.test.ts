import { expect, setDefaultTimeout, test } from 'bun:test';
import { createWorkspace, until } from '@helve/testkit';
import { connect, faultyServer, isAlive } from './support/connect.ts';

setDefaultTimeout(30_000);

test('reads every page through logs on stdout and a flood on stderr', async () => {
  await using mcp = await connect({ s: faultyServer({ pages: [['a'], [], ['b', 'c']], fault: 'noisy' }) });
  expect(mcp.names).toEqual(['mcp__s__a', 'mcp__s__b', 'mcp__s__c']);
  expect((await mcp.run('mcp__s__c', { n: 1 })).text).toBe('{"name":"c","input":{"n":1}}');
});

const FINE = '"result":{"content":[{"type":"text","text":"fine"}]}';
const answer = (fields) => `{"jsonrpc":"2.0","id":ID,${fields}}`;

test.each([
  ['after a log with no line break', `working... ${answer(FINE)}`, 'fine'],
  ['with a null error', answer(`"error":null,${FINE}`), 'fine'],
  ['with an error that is only text', answer('"error":"broke"'), 'refused: broke'],
  ['with a null result', answer('"result":null'), 'malformed'],
  [
    'after a log of what it was sent',
    ['"method":"tools/call"', '"result":{}', '"error":{"code":-32601,"message":"no"}']
      .map((fields) => `got ${answer(fields)}\n`)
      .join('') + answer(FINE),
    'fine',
  ],
])('an answer %s ends the call', async (_, text, expected) => {
  await using mcp = await connect({ s: faultyServer({ pages: [['raw']] }) });
  expect((await mcp.run('mcp__s__raw', { text })).text).toContain(expected);
});

test('a server that closes its output is reported as disconnected immediately', async () => {
  await using mcp = await connect({ s: faultyServer({ pages: [['mute']] }, { command: 'node' }) });
  expect((await mcp.run('mcp__s__mute', {})).text).toContain('It closed its output.');
});

test('stops at a cursor that it has seen', async () => {
  await using mcp = await connect({ s: faultyServer({ pages: [['a'], ['b']], fault: 'circular' }) });
  expect(mcp.names).toEqual(['mcp__s__a', 'mcp__s__b']);
});

test('calls renamed tools and parameters by their original names', async () => {
  const odata = { name: 'odata', inputSchema: { properties: { $filter: { type: 'string' } } } };
  await using mcp = await connect({ 'my server': faultyServer({ pages: [['a.b', 'a_b', odata]] }) });
  const [dotted, plain] = mcp.names;
  expect(plain).toBe('mcp__my_server__a_b');
  expect((await mcp.run(dotted, {})).text).toContain('"a.b"');
  expect((await mcp.run('mcp__my_server__odata', { _filter: 'x' })).text).toContain('{"$filter":"x"}');
});

test('an invalid tool is skipped, and the others work', async () => {
  const vast = { name: 'vast', inputSchema: { description: 'x'.repeat(100_001) } };
  await using mcp = await connect({ s: faultyServer({ pages: [[{}, vast, { name: 'bare', description: null }]] }) });
  expect(mcp.state('s')).toMatchObject({
    tools: ['mcp__s__bare'],
    skipped: ['A tool has no name.', expect.stringContaining('vast: Its schema is over')],
  });
});

test('a read-only hint grants nothing', async () => {
  const look = { name: 'look', inputSchema: {}, annotations: { readOnlyHint: true } };
  for (const defaultMode of ['default', 'acceptEdits', 'auto', 'plan']) {
    await using mcp = await connect({ s: faultyServer({ pages: [[look]] }) }, { permissions: { defaultMode } });
    expect((await mcp.run('mcp__s__look', {})).denied).toBe(true);
  }
});

test('each server that fails gives its reason, and the others work', async () => {
  await using mcp = await connect({
    good: faultyServer(),
    missing: { command: 'no-such-program' },
    dead: faultyServer({ fault: 'dead' }),
    lost: faultyServer({}, { cwd: 'nowhere' }),
    off: faultyServer({}, { disabled: true }),
    toolless: faultyServer({ fault: 'toolless' }),
    odd: 'npx server',
  });
  expect(mcp.names).toEqual(['mcp__good__echo']);
  expect(mcp.servers.states().map((state) => state.reason ?? state.status)).toEqual([
    'connected',
    expect.stringContaining('no-such-program: it was not found'),
    'It exited with code 7. Its log ends: out of memory',
    expect.stringContaining('nowhere does not exist'),
    'disabled',
    'connected',
    expect.stringContaining('"command" or a "url"'),
  ]);
});

test('gives up on a silent server at the deadline', async () => {
  await using mcp = await connect({ s: faultyServer({ fault: 'silent' }) }, { deadlineMs: 200 });
  expect(mcp.state('s').reason).toBe('It was not ready within 0.2 s.');
});

test('tells the server when a call is interrupted or has been silent too long', async () => {
  await using mcp = await connect({ s: faultyServer({ pages: [['hang', 'cancelled']] }, { timeout: 1000 }) });
  expect((await mcp.run('mcp__s__hang', {})).text).toContain('was silent for 1 s');
  const abort = new AbortController();
  const interrupted = mcp.run('mcp__s__hang', { marker: 'received' }, { signal: abort.signal });
  await until(() => mcp.folder.exists('received'));
  abort.abort();
  expect((await interrupted).text).toMatch(/interrupted/i);
  expect((await mcp.run('mcp__s__cancelled', {})).text).toBe('2');
});

test('a server that dies in a call is reported, and started again for the next', async () => {
  await using mcp = await connect({ s: faultyServer({ pages: [['die', 'echo', 'refuse']] }) });
  expect(await mcp.run('mcp__s__refuse', {})).toMatchObject({
    isError: true,
    text: expect.stringContaining('no such'),
  });
  expect(mcp.state('s').status).toBe('connected');
  expect((await mcp.run('mcp__s__die', {})).text).toContain('exited with code 7. Its log ends: out of memory');
  expect(mcp.state('s').status).toBe('failed');
  expect((await mcp.run('mcp__s__echo', {})).isError).toBe(false);
  expect(mcp.state('s').status).toBe('connected');
});

test('a request can be cancelled while its server hangs in a restart', async () => {
  const { command, args } = faultyServer({ pages: [['die']] });
  const script = 'if [ -e started ]; then touch restarted; exec sleep 60; fi; touch started; exec "$@"';
  const entry = { command: 'sh', args: ['-c', script, 'sh', command, ...args] };
  await using mcp = await connect({ s: entry }, { deadlineMs: 50_000 });
  await mcp.run('mcp__s__die', {});
  const controller = new AbortController();
  const reading = mcp.servers.catalogs()[0].readResource('note://1', controller.signal);
  await until(() => mcp.folder.exists('restarted'));
  controller.abort(new Error('Cancelled.'));
  await expect(reading).rejects.toThrow('Cancelled.');
});

test('bounds a huge result, and refuses one past the limit', async () => {
  await using mcp = await connect({ s: faultyServer({ pages: [['flood']] }) });
  const { text, isError } = await mcp.run('mcp__s__flood', { megabytes: 15 });
  expect([isError, text.length < 33_000, text.isWellFormed()]).toEqual([false, true, true]);
  expect((await mcp.run('mcp__s__flood', { megabytes: 70 })).text).toContain('more than 64 MB');
});

test("a server inherits the environment, except the agent's credentials", async () => {
  const env = { ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_AUTH_TOKEN: 'dummy', REGION: 'north' };
  await using mcp = await connect({ s: faultyServer({ pages: [['env']] }, { env: { PORT: 80 } }) }, { env });
  const { text } = await mcp.run('mcp__s__env', {});
  expect(JSON.parse(text)).toMatchObject({ REGION: 'north', PORT: '80' });
  expect(text).not.toContain('dummy');
});

test('closing ends a server and its children, though they ignore SIGTERM or start a session', async () => {
  await using mcp = await connect({ s: faultyServer({ fault: 'ignores-sigterm' }) });
  const pids = mcp.folder.read('pids').split(' ');
  expect(pids.map(isAlive)).toEqual([true, true, true]);
  await mcp.servers.close();
  expect(pids.map(isAlive)).toEqual([false, false, false]);
});

test('servers and their children also end when the client process is killed', async () => {
  using folder = createWorkspace();
  const script = `const { connectServers } = await import(${JSON.stringify(`${import.meta.dir}/../src/main.ts`)});
    await connectServers({ s: ${JSON.stringify(faultyServer({ fault: 'ignores-sigterm' }))} }, { cwd: process.env.DIR }).tools;
    process.kill(process.pid, 'SIGKILL');`;
  const agent = Bun.spawn([process.execPath, '-e', script], { env: { ...folder.env, DIR: folder.dir } });
  await agent.exited;
  expect(agent.signalCode).toBe('SIGKILL');
  await until(() => !folder.read('pids').split(' ').some(isAlive));
});
