import { expect, setDefaultTimeout, test } from 'bun:test';
import { createWorkspace, until } from '@helve/testkit';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { markArguments, markIntegers, unmarkIntegers } from '../src/client/integers.ts';
import { connect, faultyServer } from './support/connect.ts';
import { httpServer } from './support/http-server.ts';

setDefaultTimeout(30_000);

const ID = '1180000000000000123';
const reference = (name) => ({
  command: process.execPath,
  args: [Bun.resolveSync(`@modelcontextprotocol/${name}/dist/index.js`, import.meta.dir)],
});

test.each([404, 400])('a session that expired with %d is renewed, and each call runs once', async (expiredStatus) => {
  await using server = httpServer();
  await using mcp = await connect({ s: { url: server.url } });
  Object.assign(server, { session: 'second', expiredStatus });
  expect((await mcp.run('mcp__s__go', { id: 1 })).isError).toBe(false);
  expect([server.seen.calls.length, mcp.state('s').status]).toEqual([1, 'connected']);
});

test('a 64-bit integer is exact in arguments and results over HTTP', async () => {
  await using server = httpServer({ result: `{"structuredContent":{"id":${ID},"text":"\\" ${ID}"}}` });
  await using mcp = await connect({ s: { url: server.url } });
  expect(mcp.tools[0].jsonSchema.properties.id.maximum).toBe(2 ** 63);
  expect(await mcp.run('mcp__s__go', { id: ID })).toMatchObject({
    text: `{"id":${ID},"text":"\\" ${ID}"}`,
    data: { id: ID },
  });
  expect((await mcp.run('mcp__s__go', { id: Number(ID) })).text).toContain('may have been rounded');
  expect(server.seen.calls).toEqual([expect.stringContaining(`{"id":${ID}}`)]);
});

test('a 64-bit integer is exact in a result over stdio, and is not repeated', async () => {
  await using mcp = await connect({ s: faultyServer({ pages: [['raw']] }) });
  const answer = (content) =>
    `{"jsonrpc":"2.0","id":ID,"result":{"content":${content},"structuredContent":{"n":-${ID}}}}`;
  for (const content of ['[]', `[{"type":"text","text":"{\\"n\\":-${ID}}"}]`])
    expect((await mcp.run('mcp__s__raw', { text: answer(content) })).text).toBe(`{"n":-${ID}}`);
});

test.each([
  [{ type: 'string' }, `"${ID}"`],
  [{}, `"${ID}"`],
  [{ type: ['integer', 'null'] }, ID],
  [{ anyOf: [{ $ref: '#/$defs/id' }, { type: 'null' }] }, ID],
])('digits for the schema %j are sent as %s', (items, expected) => {
  const schema = { properties: { ids: { items } }, $defs: { id: { type: 'integer' } } };
  expect(unmarkIntegers(JSON.stringify(markArguments({ ids: [ID] }, schema)))).toBe(`{"ids":[${expected}]}`);
});

test('other numbers are left alone', () => {
  const json = `[9007199254740991,0.${ID},${ID}.5,${ID}e2,"\\\\","${ID}"]`;
  expect(markIntegers(json)).toBe(json);
});

test('the 2026 protocol gets its parameter headers, and its list changes are followed', async () => {
  const names = ['query'];
  const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: 'modern', version: '1' });
      for (const name of names)
        server.registerTool(name, { inputSchema }, ({ region }) => ({ content: [{ type: 'text', text: region }] }));
      return server;
    },
    { legacy: 'reject' },
  );
  const headers = [];
  const fetch = (request) => headers.push(request.headers.get('mcp-param-region')) && handler.fetch(request);
  await using http = Bun.serve({ port: 0, hostname: '127.0.0.1', fetch });
  await using mcp = await connect({ s: { url: http.url.href } });
  for (const region of ['eu', 'Zürich\n']) expect((await mcp.run('mcp__s__query', { region })).text).toBe(region);
  expect(headers.filter(Boolean)).toEqual(['eu', '=?base64?WsO8cmljaAo=?=']);
  names.push('later');
  handler.notify.toolsChanged();
  await until(() => mcp.state('s').tools.includes('mcp__s__later'));
});

test('a call that changes the tools returns once they are listed again', async () => {
  await using mcp = await connect({ s: faultyServer({ pages: [['relist']] }) });
  await mcp.run('mcp__s__relist', { names: ['a', 'b'] });
  expect(mcp.servers.catalogs()[0].tools.map(({ name }) => name)).toEqual(['mcp__s__a', 'mcp__s__b']);
});

test('server-everything gives its instructions, prompts and resources', async () => {
  await using mcp = await connect({ s: reference('server-everything') });
  const [{ instructions, prompts, resources, readResource }] = mcp.servers.catalogs();
  expect(instructions).toContain('Everything');
  expect(await prompts.find(({ name }) => name === 'mcp__s__args-prompt').get({ city: 'Oslo' })).toContain('Oslo');
  expect(await readResource(resources[0].uri)).toStartWith(`[Resource ${resources[0].uri}]\n#`);
  await expect(readResource('demo://nothing')).rejects.toThrow('refused');
});

test('server-filesystem gets the project only if it was given no folder', async () => {
  using project = createWorkspace();
  using notes = createWorkspace();
  const { command, args } = reference('server-filesystem');
  const entries = { own: { command, args: [...args, notes.dir] }, bare: { command, args } };
  await using mcp = await connect(entries, { roots: [project.dir] });
  const allowed = async (name) => (await mcp.run(`mcp__${name}__list_allowed_directories`, {})).text;
  await until(async () => (await allowed('bare')).includes(project.dir));
  expect(await allowed('own')).toContain(notes.dir);
  expect(await allowed('own')).not.toContain(project.dir);
});

test('with "roots": true, server-filesystem gets the roots, and keeps the folder that it was started with', async () => {
  using project = createWorkspace();
  using notes = createWorkspace();
  const { command, args } = reference('server-filesystem');
  await using mcp = await connect(
    { s: { command, args: [...args, notes.dir], roots: true } },
    { roots: [project.dir] },
  );
  const allowed = async () => (await mcp.run('mcp__s__list_allowed_directories', {})).text;
  await until(async () => (await allowed()).includes(project.dir));
  expect(await allowed()).toContain(notes.dir);
});
