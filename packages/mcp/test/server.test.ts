import { describe, expect, setDefaultTimeout, test } from 'bun:test';
import { createWorkspace, until } from '@helve/testkit';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

setDefaultTimeout(30_000);

const SERVER = `${import.meta.dir}/support/custom-tools-server.ts`;

describe.each([
  ['2025', 'legacy'],
  ['2026', { pin: '2026-07-28' }],
])('to the official client, in the %s protocol', (_, mode) => {
  /** With `replies`, the client shows forms and answers them in turn. */
  async function open(replies) {
    const workspace = createWorkspace();
    const forms = [];
    const capabilities = replies ? { elicitation: {} } : {};
    const client = new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation: { mode } });
    if (replies) client.setRequestHandler('elicitation/create', ({ params }) => replies[forms.push(params) - 1]);
    const { dir: cwd, env } = workspace;
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [SERVER], cwd, env }));
    const call = async (name, options) => {
      const { content, isError } = await client.callTool({ name, arguments: {} }, options);
      return { text: content[0].text, isError };
    };
    return { workspace, client, forms, call, [Symbol.asyncDispose]: () => client.close().then(workspace.remove) };
  }

  test('annotates tools, and denies a call with the missing rule if the client has no forms', async () => {
    await using mcp = await open();
    const { tools } = await mcp.client.listTools();
    expect(tools.map(({ annotations }) => annotations.readOnlyHint)).toEqual([true, false, true, false]);
    expect(await mcp.call('Note')).toEqual({ isError: true, text: expect.stringContaining('--allowedTools') });
    expect(mcp.workspace.exists('note.txt')).toBe(false);
    expect((await mcp.call('Nothing')).text).toContain('no tool called Nothing');
  });

  test('asks with a form, and obeys the answer', async () => {
    const always = { action: 'accept', content: { always: true } };
    await using mcp = await open([
      { action: 'decline' },
      { action: 'cancel' },
      { action: 'accept', content: {} },
      always,
    ]);
    for (const _ of ['declined', 'cancelled']) expect((await mcp.call('Note')).text).toContain('refused');
    expect(mcp.workspace.exists('note.txt')).toBe(false);
    expect(mcp.forms[0].message).toMatch(/^Allow Note\?.*It is in ink\..*Write a note$/s);
    for (const _ of ['once', 'always', 'unasked']) expect((await mcp.call('Note')).text).toBe('written');
    expect(mcp.forms).toHaveLength(4);
  });

  test("passes on a tool's questions", async () => {
    await using mcp = await open([
      { action: 'accept', content: { choice: ['red'], text: 'teal' } },
      { action: 'decline' },
    ]);
    expect((await mcp.call('Poll')).text).toBe('[["red","teal"],null]');
  });

  test('a call that is cancelled at its form does not block other calls', async () => {
    const abort = new AbortController();
    await using mcp = await open([new Promise(() => {}), { action: 'decline' }, { action: 'decline' }]);
    mcp.call('Note', { signal: abort.signal }).catch(() => {});
    await until(() => mcp.forms.length > 0);
    abort.abort();
    expect((await mcp.call('Poll')).text).toBe('[null,null]');
    expect(mcp.workspace.exists('note.txt')).toBe(false);
  });

  test('an approval does not cover what changed while the form was open', async () => {
    const first = Promise.withResolvers();
    await using mcp = await open([first.promise, { action: 'decline' }]);
    const call = mcp.call('Note');
    await until(() => mcp.forms.length > 0);
    mcp.workspace.write('moved', '');
    first.resolve({ action: 'accept', content: {} });
    expect((await call).isError).toBe(true);
    expect(mcp.workspace.exists('note.txt')).toBe(false);
  });

  test('reports progress, and cancels', async () => {
    await using mcp = await open();
    const abort = new AbortController();
    const onprogress = ({ message }) => abort.abort(message);
    await expect(mcp.call('Wait', { signal: abort.signal, onprogress })).rejects.toThrow('waiting');
    await until(() => mcp.workspace.exists('cleaned-up'));
  });
});

test('writes only protocol messages, and exits after its input closes and a running call has cleaned up', async () => {
  using workspace = createWorkspace();
  const { dir: cwd, env } = workspace;
  const server = Bun.spawn([process.execPath, SERVER], { cwd, env, stdin: 'pipe', stderr: 'pipe' });
  const requests = [
    ['initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } }],
    ['tools/call', { name: 'Chatter' }],
    ['tools/call', { name: 'Wait', _meta: { progressToken: 1 } }],
  ];
  server.stdin.write('not JSON\n');
  for (const [id, [method, params]] of requests.entries()) {
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  }
  let output = '';
  for await (const chunk of server.stdout) {
    output += Buffer.from(chunk);
    if (output.includes('waiting')) server.stdin.end();
  }
  const messages = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(messages[0].result.serverInfo).toEqual({ name: 'mine', version: '2.0.0' });
  expect(output).not.toContain('by ');
  expect(await server.stderr.text()).toMatch(/by console.*by table.*by stream/s);
  expect(await server.exited).toBe(0);
  expect(workspace.exists('cleaned-up')).toBe(true);
});
