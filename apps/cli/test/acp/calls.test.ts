import { expect, setDefaultTimeout, test } from 'bun:test';
import { hasSandbox, toolUse, until } from '@helve/testkit';
import { choose, createEditor } from '../support/editor.ts';

setDefaultTimeout(60_000);

const lines = (...changed) =>
  Array.from({ length: 30 }, (_, index) => (changed.includes(index + 1) ? 'mark\n' : `${index + 1}\n`)).join('');

test('calls have titles, kinds, locations and diffs, before and after their approval', async () => {
  await using editor = await createEditor({ files: { 'sub/a.txt': lines(5, 25), 'b.txt': 'one' } });
  const { workspace } = editor;
  const id = await editor.open();
  const path = workspace.path('sub/a.txt');
  expect(await editor.call(id, 'Read', { file_path: path })).toMatchObject({
    title: 'Read sub/a.txt',
    kind: 'read',
    status: 'completed',
    locations: [{ path }],
  });

  const replace = { pattern: 'one', replacement: 'two', glob: '*.txt' };
  expect((await editor.call(id, 'Replace', { ...replace, dry_run: true })).content[0].type).toBe('content');
  expect((await editor.call(id, 'Replace', replace)).content).toEqual([
    { type: 'diff', path: workspace.path('b.txt'), oldText: 'one', newText: 'two' },
  ]);

  const command = await editor.call(id, 'Bash', { command: "cd sub; printf '```\\033[2J'" });
  expect(command).toMatchObject({ title: "cd sub; printf '```\\033[2J'", kind: 'execute', status: 'completed' });
  expect(command.content[0].content.text).toMatch(/^````\n```[ -~␛\n]*\n````$/);

  const edit = await editor.call(id, 'Edit', {
    file_path: 'a.txt',
    old_string: 'mark',
    new_string: 'new',
    replace_all: true,
  });
  const diffs = [
    { type: 'diff', path, oldText: '2\n3\n4\nmark\n6\n7\n8\n', newText: '2\n3\n4\nnew\n6\n7\n8\n' },
    { type: 'diff', path, oldText: '22\n23\n24\nmark\n26\n27\n28\n', newText: '22\n23\n24\nnew\n26\n27\n28\n' },
  ];
  expect(edit).toMatchObject({
    kind: 'edit',
    content: diffs,
    locations: [
      { path, line: 5 },
      { path, line: 25 },
    ],
  });
  expect(editor.asked.at(-1).toolCall.toolCallId).toBe(edit.toolCallId);
  expect(editor.asked.at(-1).toolCall.content.slice(-2)).toEqual(diffs);

  expect((await editor.call(id, 'Write', { file_path: 'c.txt', content: '-- c\n' })).content).toEqual([
    { type: 'diff', path: workspace.path('sub/c.txt'), oldText: null, newText: '-- c\n' },
  ]);
  expect(await editor.call(id, 'Edit', { file_path: 7 })).toMatchObject({
    title: 'Edit file_path: 7',
    status: 'failed',
  });
});

test('only a choice that allows a call runs it, and "always" is saved', async () => {
  await using editor = await createEditor();
  const id = await editor.open();
  const refusals = [
    choose('reject_once'),
    () => ({ outcome: { outcome: 'cancelled' } }),
    () => ({ outcome: { outcome: 'selected', optionId: 'allow' } }),
    () => Promise.reject(new Error('No dialog.')),
  ];
  for (editor.decide of refusals)
    expect((await editor.call(id, 'Write', { file_path: 'a', content: 'a' })).status).toBe('failed');
  expect(editor.workspace.exists('a')).toBe(false);

  editor.decide = choose('allow_always');
  await editor.call(id, 'Bash', { command: 'mkdir -p b' });
  await editor.call(await editor.open(), 'Bash', { command: 'mkdir -p b' });
  expect(editor.asked).toHaveLength(refusals.length + 1);
});

test('cancelling ends a turn whose question is never answered, and closing the input denies it', async () => {
  await using editor = await createEditor();
  const sessionId = await editor.open();
  editor.decide = () => new Promise(() => {});
  editor.replies.push(...['a', 'b'].map((file_path) => [toolUse('Write', { file_path, content: 'x' })]));
  const first = editor.prompt(sessionId, 'Write.');
  await until(() => editor.asked.length === 1);
  await expect(editor.prompt(sessionId, 'More.')).rejects.toThrow('A turn is still running');
  editor.agent.notify('session/cancel', { sessionId });
  editor.prompt(sessionId, 'Again.').catch(() => {});
  expect(await first).toBe('cancelled');
  await until(() => editor.asked.length === 2);
  expect(await editor.quit()).toMatchObject({ code: 0, stderr: '' });
  expect(editor.workspace.sh('ls')).toBe('');
});

test('a plan and a question become permission requests, and the new mode is reported', async () => {
  await using editor = await createEditor();
  const sessionId = await editor.open();
  await expect(editor.agent.request('session/set_mode', { sessionId, modeId: 'fast' })).rejects.toThrow('acceptEdits');
  await editor.agent.request('session/set_mode', { sessionId, modeId: 'plan' });
  expect((await editor.call(sessionId, 'Write', { file_path: 'a', content: 'a' })).told).toContain('Plan mode');

  editor.decide = choose('reject_once');
  expect((await editor.call(sessionId, 'ExitPlanMode', { plan: '# Steps' })).told).toContain('did not approve');
  expect(editor.asked[0].toolCall.content[0].content.text).toBe('# Steps');
  editor.decide = choose('Yes, with approvals');
  await editor.call(sessionId, 'ExitPlanMode', { plan: '# Steps' });
  expect(editor.updatesOf('current_mode_update').slice(-2)).toMatchObject([
    { currentModeId: 'plan' },
    { currentModeId: 'default' },
  ]);

  editor.decide = choose('Blue');
  const question = { question: 'Which?', options: [{ label: 'Red' }, { label: 'Blue', description: 'Calm' }] };
  expect((await editor.call(sessionId, 'AskUserQuestion', question)).told).toBe('The user answered: Blue');
  expect((await editor.call(sessionId, 'AskUserQuestion', { question: 'Why?' })).told).toContain('ask in your reply');
});

test('an editor with forms takes several choices and a typed answer', async () => {
  await using editor = await createEditor({ capabilities: { elicitation: { form: {} } } });
  const id = await editor.open();
  const question = { question: 'Which?', options: [{ label: 'Red' }, { label: 'Blue' }], multiSelect: true };
  editor.decide = () => ({ action: 'accept', content: { choice: ['Red', 'Blue'], typed: 'Teal' } });
  expect((await editor.call(id, 'AskUserQuestion', question)).told).toEndWith('- Red\n- Blue\n- Teal');
  editor.decide = () => ({ action: 'decline' });
  expect((await editor.call(id, 'AskUserQuestion', question)).told).toContain('declined');
});

test("a subagent's calls are shown, and its approvals name it", async () => {
  await using editor = await createEditor();
  const task = toolUse('Agent', { description: 'Take notes', prompt: 'Write a.' });
  editor.replies.push([task], [toolUse('Write', { file_path: 'a', content: 'a' })], 'Only for the parent.');
  await editor.prompt(await editor.open(), 'Delegate.');
  expect(editor.asked[0].toolCall.content[0].content.text).toContain('Take notes');
  const inner = editor.updates.filter(({ toolCallId }) => toolCallId?.startsWith(`${task.id}/`));
  expect(Object.assign({}, ...inner)).toMatchObject({
    title: 'Write a',
    status: 'completed',
    content: [{ type: 'diff' }],
  });
  expect(editor.said()).not.toContain('Only for the parent.');
});

test.if(await hasSandbox())('a new network host is a question of its own', async () => {
  const server = Bun.serve({ hostname: '127.0.0.1', port: 0, fetch: () => new Response('reached') });
  const { port } = server;
  await using editor = await createEditor({ args: ['--permission-mode', 'auto'] });
  const command = `curl -s --noproxy '' http://127.0.0.1:${port}`;
  const call = await editor.call(await editor.open(), 'Bash', { command }).finally(() => server.stop());
  expect(call.told).toContain('reached');
  expect(editor.asked).toMatchObject([{ toolCall: { kind: 'fetch', title: `Connect to localhost:${port}` } }]);
  expect(editor.asked[0].toolCall.toolCallId).not.toBe(call.toolCallId);
});

test("a subagent's paths are relative to its own folder", async () => {
  await using editor = await createEditor({ files: { 'a.txt': 'one\n', 'inner/a.txt': 'one\n' } });
  const edit = toolUse('Edit', { file_path: 'a.txt', old_string: 'one', new_string: '1' });
  editor.replies.push(
    [toolUse('Agent', { description: 'Edit', prompt: 'Edit.' })],
    [toolUse('Bash', { command: 'cd inner' })],
    [edit],
  );
  await editor.prompt(await editor.open(), 'Delegate.');
  const expected = { title: 'Edit inner/a.txt', locations: [{ path: editor.workspace.path('inner/a.txt') }] };
  expect(editor.asked.at(-1).toolCall).toMatchObject(expected);
  const shown = editor.updates.filter(({ toolCallId }) => toolCallId?.endsWith(edit.id));
  expect(Object.assign({}, ...shown)).toMatchObject({ ...expected, status: 'completed' });
});
