import { expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import { startModelServer, toolUse } from '@helve/testkit';
import { builtInTools } from '../src/tools.ts';
import { createAgent } from './support/agent.ts';
import { providersAt } from './support/providers.ts';

setDefaultTimeout(60_000);

test('compacting on request follows the focus, and keeps the requests', async () => {
  await using t = await createAgent();
  expect(await t.compact('')).toMatchObject([
    { text: expect.stringContaining('nothing to compact') },
    { ending: 'done' },
  ]);
  t.replies.push([toolUse('Bash', { command: 'seq 3000' })]);
  await t.send('Count.');
  const before = t.agent.history().length;
  expect((await t.compact('the numbers')).at(-1)).toEqual({ type: 'end', ending: 'done' });
  expect([t.sent(), t.agent.history().length < before]).toEqual([expect.stringContaining('the numbers'), true]);
  await t.send('More.');
  expect(t.sent()).toMatch(/The summary.*Count\..*More\./);
});

test('a cleared conversation starts afresh, told where the shell is, and the last can be resumed', async () => {
  await using t = await createAgent();
  t.replies.push([toolUse('Bash', { command: 'cd sub' })]);
  await t.send('First.');
  const first = t.agent.status().conversationId;
  t.agent.clear();
  await t.send('Second.');
  expect(t.sent()).toContain(`The working folder is ${t.workspace.path('sub')}.`);
  expect(t.sent()).not.toContain('First.');

  expect(() => t.agent.resume('no-such-id')).toThrow('There is no conversation');
  t.agent.resume(first.slice(0, 8));
  // Conversations are listed by file time, which can be equal for two that were written within a few milliseconds.
  for (const file of new Bun.Glob('conversations/*/*.jsonl').scanSync({ cwd: t.workspace.home, absolute: true }))
    fs.utimesSync(file, 1, 1);
  await t.send('Third.');
  expect(t.sent()).toMatch(/First\..*Third\./);
  expect(t.agent.conversations().map(({ title }) => title)).toEqual(['First.', 'Second.']);
});

test('a resumed conversation keeps its model until one is chosen', async () => {
  await using t = await createAgent();
  const earlier = t.store.create();
  earlier.add({ type: 'prompt', content: [{ type: 'text', text: 'Hello.' }], at: 0 });
  earlier.add({ type: 'reply', content: [{ type: 'text', text: 'Hi.' }], model: 'earlier', tokens: 0 });
  earlier.close();
  t.agent.resume(earlier.id);
  expect(t.agent.status().model).toBe('earlier');
  await t.agent.setModel('chosen');
  t.agent.clear();
  t.agent.resume(earlier.id);
  await t.send('More.');
  expect(JSON.parse(t.sent()).model).toBe('chosen');
});

test('under a budget, a model with no price cannot be chosen', async () => {
  await using t = await createAgent({ maxBudgetUsd: 1 });
  await expect(t.agent.setModel('local')).rejects.toThrow('unknown');
  expect((await t.send('Go.')).at(-1).ending).toBe('done');
});

test('an interrupt after any event leaves a valid history, and the model is told', async () => {
  await using t = await createAgent();
  const { agent, replies } = t;
  for (const moment of ['request', 'text', 'reply', 'call', 'running', 'result', 'results']) {
    agent.clear();
    replies.push(['Looking.', ...['echo one', 'touch two'].map((command) => toolUse('Bash', { command }))]);
    const controller = new AbortController();
    const events = [];
    for await (const event of agent.send('First.', { signal: controller.signal })) {
      if (event.type === moment) controller.abort();
      events.push(event);
    }
    const count = (type) => events.filter((event) => event.type === type).length;
    expect([events.at(-1).ending, count('result')]).toEqual(['interrupted', count('call')]);
    replies.length = 0;
    await t.send('Second.');
    expect(t.sent()).toMatch(/First\..*interrupted this turn.*Second\./);
  }
  expect(t.server.faults).toEqual([]);
});

test('after clear, Write needs a new Read before it replaces a file', async () => {
  await using t = await createAgent();
  t.replies.push([toolUse('Read', { file_path: 'sub/a.txt' })]);
  await t.send('Read it.');
  t.agent.clear();
  t.replies.push([toolUse('Write', { file_path: 'sub/a.txt', content: 'b\n' })]);
  const events = await t.send('Replace it.');
  expect([events.find(({ type }) => type === 'result').result.isError, t.workspace.read('sub/a.txt')]).toEqual([
    true,
    'a\n',
  ]);
});

test('plan mode is announced once, even if the user quotes the announcement', async () => {
  await using t = await createAgent();
  t.agent.mode = 'plan';
  await t.send('Plan mode is off: changes are possible again.');
  await t.send('Second.');
  expect(t.sent().match(/Plan mode is on/g)).toHaveLength(1);
  t.agent.mode = 'default';
  await t.send('Third.');
  expect(t.sent()).toMatch(/Second\..*Plan mode is off.*Third\./);
});

test('an approved plan is announced in the same turn, with the same tools, and plan mode can start again', async () => {
  await using t = await createAgent({ tools: builtInTools({ canAnswer: true }) });
  t.agent.mode = 'plan';
  t.replies.push([toolUse('ExitPlanMode', { plan: 'Edit it.' })]);
  await Array.fromAsync(t.agent.send('Plan.', { user: { answer: async ({ choices }) => [choices[0].label] } }));
  expect(t.agent.mode).toBe('auto');
  expect(t.sent()).toMatch(/approved the plan.*Plan mode is off/);
  expect(JSON.parse(t.sent()).tools).toEqual(JSON.parse(t.sent(0)).tools);
  t.agent.mode = 'plan';
  await t.send('Again.');
  expect(t.sent().match(/Plan mode is (on|off):/g)).toHaveLength(3);
  expect(t.sent()).toMatch(/Plan mode is off.*Plan mode is on.*Again\./);
});

test('a conversation that release 0.1.0 left in plan mode is told that the mode is off', async () => {
  await using t = await createAgent();
  const earlier = t.store.create();
  const note =
    '<helve-note>\nPlan mode is on: nothing can be changed. Investigate, then propose a plan.\n</helve-note>';
  earlier.add({ type: 'prompt', content: [note, 'Plan.'].map((text) => ({ type: 'text', text })), at: 0 });
  earlier.close();
  t.agent.resume(earlier.id);
  await t.send('Do it.');
  expect(t.sent()).toMatch(/Plan\..*Plan mode is off.*Do it\./);
});

test('leaving a turn in mid-stream stores the partial reply and its spend', async () => {
  using server = await startModelServer({ respond: (exchange) => exchange.write('Let me') });
  await using t = await createAgent({ providers: providersAt(server) });
  for await (const { type } of t.agent.send('Go.')) if (type === 'text') break;
  expect((await t.agent.totalUsage()).usage.input_tokens).toBeGreaterThan(0);
  const { conversationId } = t.agent.status();
  t.agent.clear();
  t.agent.resume(conversationId);
  expect(t.agent.status().usage.input_tokens).toBeGreaterThan(0);
  expect(JSON.stringify(t.agent.history())).toMatch(/Go\..*Let.*interrupted this turn/);
});

test('a second turn is refused while one runs, and close ends the first', async () => {
  using server = await startModelServer();
  await using t = await createAgent({ providers: providersAt(server) });
  const first = t.send('First.');
  await server.next();
  expect(await t.send('Second.')).toMatchObject([
    { ending: 'failed', error: expect.stringContaining('still running') },
  ]);
  await t.agent.close();
  expect((await first).at(-1)).toEqual({ type: 'end', ending: 'interrupted' });
  expect(await t.send('Third.')).toMatchObject([{ ending: 'failed', error: expect.stringContaining('closed') }]);
});

test('a tool that the API refused is not offered again with the next prompt', async () => {
  const offered = [];
  await using t = await createAgent({
    respond(exchange) {
      const index = exchange.request.tools.findIndex(({ name }) => name === 'Glob');
      offered.push(index >= 0);
      if (index < 0) exchange.reply('Done.');
      else exchange.fail(400, 'invalid_request_error', `tools.${index}.custom.input_schema: JSON schema is invalid`);
    },
  });
  await t.send('One.');
  await t.send('Two.');
  expect(offered).toEqual([true, false, false]);
});
