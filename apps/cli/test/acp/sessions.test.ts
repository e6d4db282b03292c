import { expect, setDefaultTimeout, test } from 'bun:test';
import { pathToFileURL } from 'node:url';
import { toolUse, until } from '@helve/testkit';
import { startEverything } from '../../../../packages/mcp/test/support/everything.ts';
import { httpServer } from '../../../../packages/mcp/test/support/http-server.ts';
import { createProject, historyOf } from '../support/cli.ts';
import { choose, createEditor } from '../support/editor.ts';

setDefaultTimeout(60_000);

const EVERYTHING = Bun.resolveSync('@modelcontextprotocol/server-everything/dist/index.js', import.meta.dir);
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('sessions run side by side, and one that was closed is listed, replayed and continued', async () => {
  await using editor = await createEditor({ files: { 'a.txt': 'apple\n' } });
  const { agent, workspace } = editor;
  const [slow, sessionId] = await Promise.all([editor.open(), editor.open()]);
  editor.replies.push((exchange) => exchange.write('Half'));
  const waiting = editor.prompt(slow, 'Take your time.');
  await until(() => editor.said() === 'Half');

  const thinking = { type: 'thinking', thinking: 'Look first.', signature: 's' };
  editor.replies.push([thinking, toolUse('Read', { file_path: 'a.txt' })], 'An apple.');
  expect(await editor.prompt(sessionId, 'What is in it?')).toBe('end_turn');
  expect(editor.said('agent_thought_chunk')).toBe('Look first.');
  expect(editor.updatesOf('usage_update').at(-1)).toMatchObject({ session: sessionId, used: 110 });
  await agent.request('session/close', { sessionId: slow });
  expect(await waiting).toBe('cancelled');
  await agent.request('session/close', { sessionId });
  await expect(editor.prompt(sessionId, 'Hello?')).rejects.toThrow(sessionId);

  const { sessions } = await agent.request('session/list', { cwd: workspace.dir });
  expect(sessions).toContainEqual(expect.objectContaining({ sessionId, title: 'What is in it?' }));
  editor.updates.length = 0;
  const stored = { sessionId, cwd: workspace.dir, mcpServers: [] };
  await agent.request('session/load', stored);
  expect(editor.updates.slice(0, 5)).toMatchObject([
    { sessionUpdate: 'user_message_chunk', content: { text: 'What is in it?' } },
    { sessionUpdate: 'agent_thought_chunk' },
    { sessionUpdate: 'tool_call', title: 'Read a.txt' },
    { sessionUpdate: 'tool_call_update', status: 'completed' },
    { sessionUpdate: 'agent_message_chunk', content: { text: 'An apple.' } },
  ]);
  await agent.request('session/resume', stored);
  await editor.prompt(sessionId, 'Thanks.');
  expect(editor.said()).toBe('An apple.Done.');
  expect(historyOf(editor.requests.at(-1))).toContain('An apple.');
  expect(historyOf(editor.requests.at(-1))).not.toContain('Take your time');
});

test('failures name their cause, and leave the connection usable', async () => {
  await using editor = await createEditor({ args: ['--max-turns', '1'] });
  await expect(editor.open({ cwd: 'project' })).rejects.toThrow('project is not the absolute path of a folder');
  const missing = { sessionId: '../gone', cwd: editor.workspace.dir, mcpServers: [] };
  await expect(editor.agent.request('session/load', missing)).rejects.toThrow('../gone');
  const id = await editor.open();
  await expect(editor.prompt(id, { type: 'audio', data: '', mimeType: 'audio/wav' })).rejects.toThrow('audio');
  editor.replies.push(
    (exchange) => exchange.fail(401, 'authentication_error', 'No.'),
    [toolUse('Glob', { pattern: '*' })],
  );
  await expect(editor.prompt(id, 'Hello.')).rejects.toThrow('ANTHROPIC_API_KEY');
  expect(await editor.prompt(id, 'Hello.')).toBe('max_turn_requests');
});

test('--trust is refused, because it would cover every project', async () => {
  await using project = await createProject();
  expect(await project.run(['acp', '--trust'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('--trust'),
  });
});

test("a project's settings take effect only after the user confirms them", async () => {
  const settings = JSON.stringify({ permissions: { allow: ['Edit', 'Write'] } });
  await using editor = await createEditor({ files: { '.helve/settings.json': settings } });
  const write = async (id) => (await editor.call(id, 'Write', { file_path: crypto.randomUUID(), content: 'a' })).status;
  const titles = () => editor.asked.splice(0).map(({ toolCall }) => toolCall.title.split(' ')[0]);

  editor.decide = choose('reject_once');
  const refused = await editor.open();
  expect([await write(refused), await write(refused)]).toEqual(['failed', 'failed']);
  expect(editor.asked[0].toolCall.content[0].content.text).toContain('Write');
  expect(titles()).toEqual(['Trust', 'Write', 'Write']);
  expect(editor.said()).toMatch(/This project is not trusted.*say yes when asked/);

  const id = await editor.open();
  editor.decide = () => ({ outcome: { outcome: 'cancelled' } });
  expect(await write(id)).toBe('failed');
  expect(titles()).toEqual(['Trust', 'Write']);

  // The answer covers what was shown, so a rule that was added in the meantime is asked about too.
  editor.workspace.write('.helve/settings.json', settings.replace('Edit', 'Bash'));
  editor.decide = choose('Yes');
  expect(await write(id)).toBe('completed');
  expect(editor.requests.at(-1).request.messages.length).toBeGreaterThan(3);
  expect(await write(await editor.open())).toBe('completed');
  expect(titles()).toEqual(['Trust', 'Trust']);
});

test('slash commands are announced and run', async () => {
  const files = { '.helve/commands/greet.md': 'Greet $ARGUMENTS.', '.helve/commands/undo.md': 'Not this.' };
  await using editor = await createEditor({ files });
  const id = await editor.open();
  await until(() => editor.updatesOf('available_commands_update').length);
  const names = editor.updatesOf('available_commands_update')[0].availableCommands.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['compact', 'undo', 'init', 'greet', 'skill:undo']));
  await editor.prompt(id, '/greet the team');
  expect(historyOf(editor.requests[0])).toContain('Greet the team.');

  await editor.call(id, 'Write', { file_path: 'a', content: 'a' });
  await editor.prompt(id, '/undo');
  expect(editor.workspace.exists('a')).toBe(false);
  await editor.prompt(id, '/redo');
  expect(editor.workspace.read('a')).toBe('a');
  await expect(editor.prompt(id, '/undo 3')).rejects.toThrow('/undo takes only');
  await editor.prompt(id, '/model haiku');
  await editor.prompt(id, '/compact the greeting');
  expect(editor.requests.at(-1).request.model).toContain('haiku');
  expect(historyOf(editor.requests.at(-1))).toContain('the greeting');
});

test('/undo asks about the files that a command did not name', async () => {
  await using editor = await createEditor({ files: { 'a.txt': 'mine\n', 'run.sh': 'echo more >> a.txt' } });
  const id = await editor.open();
  await editor.call(id, 'Bash', { command: 'sh run.sh' });
  editor.decide = choose('reject_once');
  await editor.prompt(id, '/undo');
  expect(editor.asked.at(-1).toolCall.content[0].content.text).toContain('a.txt');
  expect(editor.workspace.read('a.txt')).toBe('mine\nmore\n');
  editor.decide = choose('Undo them too');
  await editor.prompt(id, '/undo');
  expect(editor.workspace.read('a.txt')).toBe('mine\n');
});

test('paths follow the link that the editor opened, and notices use its own display', async () => {
  const files = { 'a.txt': 'one\r\ntwo\r\n', '.helve/settings.json': '{"modle": "x"}' };
  await using editor = await createEditor({ files, capabilities: { session: { notices: {} } } });
  const cwd = editor.workspace.path('../link');
  editor.workspace.sh('ln -s project ../link');
  const edit = await editor.call(await editor.open({ cwd }), 'Edit', {
    file_path: 'a.txt',
    old_string: 'two',
    new_string: '2',
  });
  expect(edit).toMatchObject({ title: 'Edit a.txt', locations: [{ path: `${cwd}/a.txt`, line: 2 }] });
  expect(JSON.stringify(editor.updatesOf('notice'))).toContain('modle');
  expect(editor.said()).toBe('Done.');
});

test('images, linked files and embedded text reach the model, but a linked secret does not', async () => {
  await using editor = await createEditor({ files: { 'my notes.txt': 'on disk\n', '.env': 'TOKEN=hidden\n' } });
  const uri = (file) => pathToFileURL(editor.workspace.path(file)).href;
  await editor.prompt(await editor.open(), [
    'Compare',
    { type: 'resource_link', name: 'notes', uri: uri('my notes.txt') },
    { type: 'resource_link', name: '.env', uri: uri('.env') },
    { type: 'resource', resource: { uri: `${uri('draft.ts')}#L2:3`, text: 'not saved yet' } },
    { type: 'image', mimeType: 'image/png', data: PIXEL },
  ]);
  const sent = historyOf(editor.requests[0]);
  for (const text of ['on disk', 'draft.ts#L2:3', 'not saved yet', '"type":"image"']) expect(sent).toContain(text);
  expect(sent).not.toContain('hidden');
  expect(editor.said()).toContain('.env is not attached');
});

test("the editor's MCP servers work, and only the protocol reaches standard output", async () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'echo from a hook' }] }] };
  await using editor = await createEditor({ settings: { hooks } });
  editor.workspace.write(
    '../home/.config/helve/tools/noisy.ts',
    `import { execSync } from 'node:child_process';
    import { buildTool } from '@helve/core';
    import { z } from 'zod';
    console.log('at load');
    export const noisy = buildTool({ name: 'Noisy', description: 'Prints.', inputSchema: z.object({}), async execute() {
      await Bun.write(Bun.stdout, 'by descriptor ');
      await Bun.$\`echo by shell\`;
      execSync('echo by child', { stdio: ['ignore', 'inherit', 'inherit'] });
      return 'printed';
    } });`,
  );
  const env = [{ name: 'FROM_EDITOR', value: 'yes' }];
  const id = await editor.open({ mcpServers: [{ name: 'all', command: process.execPath, args: [EVERYTHING], env }] });
  expect((await editor.call(id, 'mcp__all__get-env', {})).told).toContain('FROM_EDITOR');
  expect((await editor.call(id, 'Noisy', {})).told).toBe('printed');
  const { code, stdout, stderr } = await editor.quit();
  expect(code).toBe(0);
  for (const line of stdout.trimEnd().split('\n')) expect(JSON.parse(line).jsonrpc).toBe('2.0');
  expect(stderr).toBe('at load\nby descriptor by shell\nby child\n');
});

test('closing the input stops the commands of every session', async () => {
  await using editor = await createEditor({ args: ['--sandbox', 'off'] });
  const { workspace } = editor;
  for (const name of ['a', 'b']) {
    editor.replies.push([toolUse('Bash', { command: `echo $$ > ${name}; tail -f /dev/null` })]);
    const cwd = workspace.path(`${name}-folder`);
    workspace.sh(`mkdir ${cwd}`);
    editor.prompt(await editor.open({ cwd }), 'Wait.').catch(() => {});
    await until(() => workspace.exists(`${cwd}/${name}`) && workspace.read(`${cwd}/${name}`));
  }
  expect(await editor.quit()).toMatchObject({ code: 0, stderr: '' });
  for (const pid of workspace.sh('cat */?').split('\n')) expect(() => process.kill(Number(pid), 0)).toThrow();
});

test('two sessions in one folder each undo only their own work, and a long reply arrives whole', async () => {
  await using editor = await createEditor({ git: true, files: { 'a.txt': 'a\n' } });
  const [first, second] = [await editor.open(), await editor.open()];
  await editor.call(first, 'Bash', { command: 'echo 1 > one' });
  await editor.call(second, 'Bash', { command: 'echo 2 > two' });
  await editor.prompt(first, '/undo');
  expect(editor.workspace.sh('ls')).toBe('a.txt\ntwo');

  const long = 'é'.repeat(500_000);
  editor.replies.push(long);
  await editor.prompt(second, 'Go on.');
  expect(editor.said().endsWith(long)).toBe(true);
});

test("sessions add no process listeners, and a custom tool's error is shown in the session that called it", async () => {
  await using editor = await createEditor();
  editor.workspace.write(
    '../home/.config/helve/tools/probe.ts',
    `import { buildTool } from '@helve/core';
    import { z } from 'zod';
    const tool = (name, execute) => buildTool({ name, description: 'd', inputSchema: z.object({}), execute });
    export const count = tool('Count', () => \`\${process.listenerCount('uncaughtException')} \${process.stdout.listenerCount('error')}\`);
    export const trip = tool('Trip', () => new Promise(() => setTimeout(() => { throw new Error('boom'); })));`,
  );
  const first = await editor.open();
  const before = (await editor.call(first, 'Count', {})).told;
  const second = await editor.open();
  expect((await editor.call(first, 'Trip', {})).told).toContain('boom');
  expect((await editor.call(second, 'Count', {})).told).toBe(before);
  const shown = editor.updatesOf('agent_message_chunk').filter(({ content }) => content.text.includes('boom'));
  expect(shown.map(({ session }) => session)).toEqual([first]);
});

test("the editor's HTTP and SSE servers work, and a header goes only to its own server", async () => {
  await using own = Object.assign(httpServer({ isProtected: true }), { token: 'dummy' });
  await using other = httpServer();
  using events = await startEverything('sse');
  await using editor = await createEditor();
  const mcpServers = [
    { type: 'http', name: 'My Server', url: own.url, headers: [{ name: 'Authorization', value: 'Bearer dummy' }] },
    { type: 'http', name: 'other', url: other.url, headers: [] },
    { ...events.entry, name: 'events', headers: [] },
  ];
  const id = await editor.open({ mcpServers });
  expect((await editor.call(id, 'mcp__events__echo', { message: 'a' })).told).toBe('Echo: a');
  expect((await editor.call(id, 'mcp__My_Server__go', { id: 1 })).status).toBe('completed');
  expect((await editor.call(id, 'mcp__other__go', { id: 1 })).status).toBe('completed');
  expect(other.seen.tokens).toEqual([]);
});
