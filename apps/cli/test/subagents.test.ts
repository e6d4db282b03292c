import { expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import { Providers } from '@helve/model';
import { hasSandbox, startModelServer, toolUse, until } from '@helve/testkit';
import { createAgent } from './support/agent.ts';

setDefaultTimeout(60_000);

const task = (prompt, more) => toolUse('Agent', { description: `Do ${prompt}`, prompt, ...more });
const bash = (command) => toolUse('Bash', { command });
const resultsOf = (events) => events.flatMap(({ type, result }) => (type === 'result' ? result : []));
const innerEvents = (events) => events.flatMap(({ type, event }) => (type === 'subagent' ? event : []));
const toolNames = (request) => request.tools.map(({ name }) => name);
const auditor = { name: 'auditor', description: 'Audits', body: 'Be stern.', file: 'auditor.md', disallowedTools: [] };

/** Each agent's replies are listed under its first request. A function among them answers the exchange itself. */
async function createTeam(scripts, options) {
  const requests = {};
  const respond = (exchange) => {
    const name = exchange.request.messages[0].content.at(-1).text;
    requests[name] = exchange.request;
    const reply = scripts[name]?.shift() ?? `${name} is done.`;
    return typeof reply === 'function' ? reply(exchange) : exchange.reply(reply);
  };
  return Object.assign(await createAgent({ subagents: [], respond, ...options }), { requests });
}

test('subagents run side by side, and their changes, tokens and transcripts belong to the turn', async () => {
  const bothStarted = Promise.withResolvers();
  await using t = await createTeam({
    main: [[task('one'), task('two')]],
    one: [(exchange) => bothStarted.promise.then(() => exchange.reply([bash('echo inner > one')]))],
    two: [(exchange) => [bothStarted.resolve(), exchange.reply([bash('echo inner > two')])]],
  });
  const events = await t.send('main');
  expect(JSON.parse(JSON.stringify(events))).toEqual(events);
  expect(
    resultsOf(events)
      .map(({ content }) => content)
      .sort(),
  ).toEqual(['one is done.', 'two is done.']);
  expect(resultsOf(events)[0].data).toEqual({ calls: 1, tokens: 220 });
  expect(JSON.stringify(t.requests.main)).not.toContain('inner');
  expect(toolNames(t.requests.one)).toEqual(toolNames(t.requests.main).filter((name) => name !== 'Agent'));
  expect((await t.agent.changes('currentTurn')).map(({ path }) => path)).toEqual(['one', 'two']);
  expect([...new Bun.Glob('conversations/*/subagents/*.jsonl').scanSync(t.workspace.home)]).toHaveLength(2);

  const [conversation, ...others] = t.agent.conversations();
  t.agent.clear();
  t.agent.resume(conversation.id);
  expect([conversation.title, others, t.agent.status().usage.output_tokens]).toEqual(['main', [], 60]);
  const shares = t.agent.subagentUsage().map(({ description, usage }) => `${description} ${usage.output_tokens}`);
  expect(shares.sort()).toEqual(['Do one 20', 'Do two 20']);
  await t.agent.undo();
  expect([t.workspace.exists('one'), t.workspace.exists('two')]).toEqual([false, false]);
});

test('an explorer cannot write, and does not wait for a writer', async () => {
  await using t = await createTeam({
    main: [[task('writer'), task('reader', { subagent_type: 'Explore' })]],
    writer: [[bash('touch locked; until [ -e go ]; do sleep 0.02; done')]],
    reader: [
      async (exchange) => {
        await until(() => t.workspace.exists('locked'));
        exchange.reply([toolUse('Grep', { pattern: 'a' }), bash('touch made')]);
      },
      (exchange) => [t.workspace.write('go', ''), exchange.reply('Found.')],
    ],
  });
  expect((await t.send('main')).at(-1).ending).toBe('done');
  expect(toolNames(t.requests.reader)).toEqual(['Bash', 'Read', 'Glob', 'Grep', 'Job', 'WebFetch']);
  expect(t.workspace.exists('made')).toBe(false);
});

test.skipIf(!(await hasSandbox()))(
  "in auto mode, an explorer's command runs unasked beside a writer's, and changes nothing",
  async () => {
    const asked = [];
    await using t = await createTeam(
      {
        main: [[task('writer'), task('reader', { subagent_type: 'Explore' })]],
        writer: [[bash('echo half > made; until [ -e "$TMPDIR/go" ]; do sleep 0.02; done')]],
        reader: [
          async (exchange) => {
            await until(() => t.workspace.exists('made'));
            exchange.reply([bash('bash probe.sh'), bash('make')]);
          },
        ],
      },
      {
        sandbox: {},
        permissions: { defaultMode: 'auto', ask: ['Bash(make)'] },
        approve: ({ input }) => void asked.push(input.command),
      },
    );
    t.workspace.write('probe.sh', 'cat made; touch other; touch "$TMPDIR/go"');
    await t.send('main');
    expect(asked).toEqual(['make']);
    expect(t.requests.reader.messages.at(-1).content[0].content).toMatch(/^half.*in plan mode/s);
    expect((await t.agent.changes('currentTurn')).map(({ path }) => path)).toEqual(['made']);
  },
);

test.each([toolUse('Write', { file_path: 'late', content: 'x' }), bash('touch late')])(
  'a $name that waits for another subagent changes nothing once the parent is in plan mode',
  async (call) => {
    await using t = await createTeam({
      main: [[task('one'), task('two')]],
      one: [[bash('touch locked; until [ -e go ]; do sleep 0.02; done')]],
      two: [(exchange) => until(() => t.workspace.exists('locked')).then(() => exchange.reply([call]))],
    });
    let started = 0;
    for await (const { event } of t.agent.send('main')) {
      if (event?.type !== 'running' || ++started < 2) continue;
      t.agent.mode = 'plan';
      t.workspace.write('go', '');
    }
    expect(t.workspace.exists('late')).toBe(false);
    expect(JSON.stringify(t.requests.two.messages.at(-1))).toContain('Plan mode');
  },
);

test("a subagent's questions are labelled, and its mode follows the parent's at once", async () => {
  const asked = [];
  const write = (file_path) => [toolUse('Write', { file_path, content: 'x' })];
  const approve = ({ subagent }) => asked.push(subagent) > 0;
  const tighten = (exchange) => {
    t.agent.mode = 'plan';
    exchange.reply(write('second'));
  };
  await using t = await createTeam(
    { main: [[task('one')]], one: [write('first'), tighten] },
    { permissions: {}, approve },
  );
  await t.send('main');
  expect([asked, t.workspace.exists('first'), t.workspace.exists('second')]).toEqual([['Do one'], true, false]);
  expect(JSON.stringify(t.requests.one.messages.at(-1))).toContain('Nothing can be changed');
});

test('a custom type has its own prompt, tools and model', async () => {
  const subagents = [
    { ...auditor, tools: ['Read', 'Bash', 'Task', 'Teleport'], disallowedTools: ['Bash(rm *)'], model: 'haiku' },
  ];
  await using t = await createTeam({ main: [[task('one', { subagent_type: 'auditor' })]] }, { subagents });
  const notices = [];
  t.agent.onNotice((text) => notices.push(text));
  await t.send('main');
  const { system, model } = t.requests.one;
  expect([system[0].text.slice(0, 9), model, toolNames(t.requests.one)]).toEqual([
    'Be stern.',
    'claude-haiku-5-5',
    ['Read'],
  ]);
  expect(notices.join()).toMatch(/not available: Teleport.*Bash\(rm \*\) stands for the whole tool/);
});

test('a task goes to another server only if its definition names that provider', async () => {
  const reached = [];
  const serverCalled = (name, replies = []) =>
    startModelServer({ respond: (exchange) => [reached.push(name), exchange.reply(replies.shift() ?? 'Done.')] });
  const calls = [[task('one', { model: 'other:big' })], 'One.', [task('two', { subagent_type: 'auditor' })]];
  using own = await serverCalled('own', calls);
  using other = await serverCalled('other');
  const endpointAt = ({ url }) => ({ api: 'anthropic', baseUrl: url });
  const providers = new Providers([
    ['anthropic', endpointAt(own)],
    ['other', endpointAt(other)],
  ]);
  await using t = await createAgent({ providers, subagents: [{ ...auditor, model: 'other:big' }] });
  await t.send('main');
  expect(reached).toEqual(['own', 'own', 'own', 'other', 'own']);
});

test('a failure in one subagent is one error result', async () => {
  await using t = await createTeam({
    main: [[task('one'), task('two')]],
    one: [(exchange) => exchange.fail(401, 'authentication_error', 'Bad key')],
  });
  await t.send('main');
  expect(t.requests.main.messages.at(-1).content).toMatchObject([
    { is_error: true, content: expect.stringContaining('did not finish') },
    { content: 'two is done.' },
  ]);
});

test('the parent is told of a job whose subagent answered without hearing of its end', async () => {
  const jobEnded = Promise.withResolvers();
  const job = toolUse('Bash', { command: 'until [ -e go ]; do sleep 0.02; done; exit 9', run_in_background: true });
  const answerLate = (exchange) => [
    t.workspace.write('go', ''),
    jobEnded.promise.then(() => exchange.reply('Started.')),
  ];
  await using t = await createTeam({ main: [[task('one')]], one: [[job], answerLate] });
  t.agent.onJobEnd(jobEnded.resolve);
  await t.send('main');
  expect(JSON.stringify(t.requests.main.messages.at(-1))).toContain('job1 exited with code 9');
});

test('the budget stops a subagent and its parent', async () => {
  const costly = (exchange) => exchange.reply([bash('true')], { usage: { output_tokens: 10_000_000 } });
  await using t = await createTeam({ main: [[task('one')]], one: [costly] }, { maxBudgetUsd: 1 });
  const events = await t.send('main');
  expect([innerEvents(events).at(-1).ending, events.at(-1).ending]).toEqual(['max_budget', 'max_budget']);
});

test('an interrupt stops them all, and the turn ends only when their changes are recorded', async () => {
  await using t = await createTeam({
    main: [[task('one'), task('two')]],
    one: [[bash("trap '' INT; touch started; sleep 600")]],
    two: [() => {}],
  });
  const turn = t.send('main');
  await until(() => t.workspace.exists('started') && t.requests.two);
  await t.agent.interrupt();
  const endings = [...innerEvents(await turn), ...(await turn)].flatMap(({ ending }) => ending ?? []);
  expect(endings).toEqual(['interrupted', 'interrupted', 'interrupted']);
  expect((await t.agent.changes('currentTurn')).map(({ path }) => path)).toEqual(['started']);
});

test('the sample with steering and a subagent opens whole', async () => {
  await using t = await createAgent();
  const sample = fs.readFileSync(`${import.meta.dir}/samples/conversation-v1-subagent.jsonl`, 'utf8');
  t.workspace.write(t.store.create({ id: 'sample' }).file, sample);
  t.agent.resume('sample');
  expect(JSON.stringify(t.agent.history())).toMatch(/Count the files.*There are 3.*Only the tests/);
  expect(t.agent.subagentUsage()).toMatchObject([{ description: 'Count files', usage: { output_tokens: 10 } }]);
});
