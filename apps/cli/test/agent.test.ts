import { expect, setDefaultTimeout, test } from 'bun:test';
import { createWorkspace, startModelServer, toolUse } from '@helve/testkit';
import { LocalAgent } from '../src/agent/agent.ts';
import { ConversationStore } from '../src/agent/conversation/store.ts';
import { openWorkbench } from '../src/setup/workbench.ts';
import { API_KEY } from './support/cli.ts';

setDefaultTimeout(60_000);

/** The agent as a front end has it, in this process. `replies` are given in order, and then "Done.". */
async function createAgent(options = {}) {
  const workspace = createWorkspace({ files: { 'sub/a.txt': 'a\n' } });
  const [requests, replies] = [[], []];
  const server = await startModelServer({
    respond(exchange) {
      requests.push(exchange.request);
      exchange.reply(exchange.request.tools ? (replies.shift() ?? 'Done.') : 'The summary.');
    },
  });
  const variables = {
    XDG_CONFIG_HOME: workspace.home,
    XDG_DATA_HOME: workspace.home,
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_AUTH_TOKEN: '',
    ANTHROPIC_BASE_URL: server.url,
  };
  const original = { ...process.env };
  Object.assign(process.env, variables);
  const workbench = await openWorkbench({ cwd: workspace.dir, allowedTools: ['Bash'], sandbox: 'off' });
  const store = new ConversationStore(workspace.dir, workbench.notices.add);
  const agent = new LocalAgent({ workbench, store, conversation: store.create(), ...options });
  const controls = { signal: new AbortController().signal };
  return {
    agent,
    store,
    workspace,
    server,
    replies,
    send: (prompt) => Array.fromAsync(agent.send(prompt, controls)),
    compact: (focus) => Array.fromAsync(agent.compact(focus, controls)),
    sent: (place = -1) => JSON.stringify(requests.at(place)),
    async [Symbol.asyncDispose]() {
      await agent.close();
      for (const name of Object.keys(variables)) delete process.env[name];
      Object.assign(process.env, original);
      server.close();
      workspace.remove();
    },
  };
}

test('compacting on request heeds the focus, and keeps the requests', async () => {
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
  // The order is by the files' times, which move in ticks of some milliseconds.
  await Bun.sleep(20);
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
  t.agent.setModel('chosen');
  t.agent.clear();
  t.agent.resume(earlier.id);
  await t.send('More.');
  expect(JSON.parse(t.sent()).model).toBe('chosen');
});

test('under a budget, a model with no price cannot be chosen', async () => {
  await using t = await createAgent({ maxBudgetUsd: 1 });
  await t.agent.catalog.load();
  expect(() => t.agent.setModel('local')).toThrow('unknown');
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
