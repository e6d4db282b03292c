import { expect, setDefaultTimeout, test } from 'bun:test';
import { until } from '@helve/testkit';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createProject, HELVE } from './support/cli.ts';

setDefaultTimeout(60_000);

const [command, ...start] = HELVE;
const EVERYTHING = Bun.resolveSync('@modelcontextprotocol/server-everything/dist/index.js', import.meta.dir);
const everything = { command: process.execPath, args: [EVERYTHING] };
const config = (mcpServers) => JSON.stringify({ mcpServers });

/** The official client on `helve mcp serve`. With `onForm` it shows forms. */
async function serve({ workspace }, flags, onForm) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: onForm ? { elicitation: {} } : {} });
  if (onForm) client.setRequestHandler('elicitation/create', ({ params }) => onForm(params));
  const args = [...start, 'mcp', 'serve', ...flags];
  await client.connect(new StdioClientTransport({ command, args, cwd: workspace.dir, env: workspace.env }));
  return {
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    call: async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text,
    [Symbol.asyncDispose]: () => client.close(),
  };
}

test('the official client edits and commits, with the user approving each', async () => {
  await using project = await createProject({ git: true, files: { 'a.txt': 'one\n' } });
  const forms = [];
  await using mcp = await serve(project, [], ({ message }) => forms.push(message) && { action: 'accept', content: {} });
  await mcp.call('Read', { file_path: 'a.txt' });
  await mcp.call('Edit', { file_path: 'a.txt', old_string: 'one', new_string: 'two' });
  await mcp.call('GitCommit', { message: 'Count to two', files: ['a.txt'] });
  expect(forms).toEqual([
    expect.stringMatching(/Edit.*-one\n\+two/s),
    expect.stringMatching(/GitCommit.*Count to two/s),
  ]);
  expect(project.workspace.git('show', '--format=%s')).toMatch(/^Count to two.*\+two$/s);
});

test('it serves the chosen tools under the rules, and undo takes back a call', async () => {
  await using project = await createProject({ git: true });
  const flags = ['--tools', 'Write,Bash', '--allowedTools', 'Write', '--disallowedTools', 'Edit(c.txt)'];
  await using mcp = await serve(project, flags);
  expect((await mcp.names()).sort()).toEqual(['Bash', 'Write']);
  expect(await mcp.call('Bash', { command: 'touch made' })).toContain('Bash(touch');
  for (const file_path of ['a.txt', 'b.txt', 'c.txt']) await mcp.call('Write', { file_path, content: 'x' });
  await project.run(['undo']);
  expect(['made', 'a.txt', 'b.txt', 'c.txt'].filter(project.workspace.exists)).toEqual(['a.txt']);
});

test("a project's servers start only once it is trusted, and the flag's entry wins", async () => {
  const starts = (file) => ({ command: 'touch', args: [file] });
  await using project = await createProject({
    files: {
      '.mcp.json': config({ a: starts('a'), both: starts('loser') }),
      '.claude/mcp-configs/more.json': config({ b: starts('b') }),
      'flag.json': config({ both: everything }),
    },
  });
  const started = () => ['a', 'b', 'loser'].filter(project.workspace.exists);
  await project.run(['mcp', 'list']);
  expect(started()).toEqual([]);
  const { stdout } = await project.run(['mcp', 'list', '--trust', '--mcp-config', 'flag.json']);
  expect(started()).toEqual(['a', 'b']);
  expect(stdout).toMatch(/^a \(.*\.mcp\.json\): failed\. It exited with code 0/m);
  expect(stdout).toMatch(/^both \(.*flag\.json\): connected, \d+ tools/m);
});

test("the model calls a server's tools, as far as the rules allow", async () => {
  await using project = await createProject({ settings: { mcpServers: { e: everything } } });
  const agent = project.start(['-p', 'Go.', '--allowedTools', 'mcp__e__get-tiny-image']);
  expect((await agent.call('mcp__e__echo', { message: 'a' })).text).toContain('add mcp__e__echo');
  await agent.call('mcp__e__get-tiny-image', {});
  expect(JSON.stringify((await agent.request()).request.messages.at(-1))).toContain('"media_type":"image/png"');
  expect((await agent.finish()).code).toBe(0);
});

test('it serves a custom tool that prints, with only protocol on standard output', async () => {
  const tool = `import { buildTool } from '@helve/core';
    import { z } from 'zod';
    const execute = () => (process.stdout.write('noise\\n'), 'ran');
    export default buildTool({ name: 'Loud', description: 'd', inputSchema: z.object({}), isReadOnly: true, execute });`;
  await using project = await createProject({ files: { 'tool.js': tool } });
  await using mcp = await serve(project, ['--tool', 'tool.js']);
  expect(await mcp.call('Loud', {})).toBe('ran');
});

test('requests that are piped in get their answers, whole', async () => {
  await using project = await createProject({ files: { 'a.txt': `${'é'.repeat(99)}\n`.repeat(200) } });
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const read = { method: 'tools/call', params: { name: 'Read', arguments: { file_path: 'a.txt' } } };
  const requests = [{ method: 'initialize', params: hello }, ...Array(10).fill(read)];
  const stdin = requests.map((request, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`).join('');
  const { code, stdout } = await project.run(['mcp', 'serve'], { stdin });
  expect(code).toBe(0);
  expect(
    stdout
      .trim()
      .split('\n')
      .filter((line) => JSON.parse(line).result.isError === false),
  ).toHaveLength(10);
});

test('it works in the folder of -C, and exits with 0 when its input closes in the middle of a call', async () => {
  await using project = await createProject({ files: { 'inner/a.txt': 'a' } });
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const wait = `sleep 602.${process.pid}`;
  const params = { name: 'Bash', arguments: { command: `touch begun; ${wait}` } };
  const args = [...start, 'mcp', 'serve', '-C', 'inner', '--allowedTools', 'Bash'];
  const { dir: cwd, env, exists, sh } = project.workspace;
  await using server = Bun.spawn([command, ...args], { cwd, env, stdin: 'pipe', stdout: 'ignore' });
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params: hello })}\n`);
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`);
  await until(() => exists('inner/begun'));
  await server.stdin.end();
  expect(await server.exited).toBe(0);
  expect(sh('ps -A -o args')).not.toContain(wait);
});

test("what a served tool's child process prints stays out of the protocol", async () => {
  const tool = `import { buildTool } from '@helve/core';
    import { z } from 'zod';
    await Bun.$\`printf noise\`;
    export default buildTool({ name: 'Loud', description: 'd', inputSchema: z.object({}), execute: () => 'ran' });`;
  await using project = await createProject({ files: { 'tool.js': tool } });
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const stdin = `${JSON.stringify({ jsonrpc: '2.0', id: 7, method: 'initialize', params })}\n`;
  const { stdout, stderr } = await project.run(['mcp', 'serve', '--tool', 'tool.js'], { stdin });
  expect([JSON.parse(stdout).id, stderr]).toEqual([7, 'noise']);
});
