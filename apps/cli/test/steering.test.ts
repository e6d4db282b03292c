import { expect, setDefaultTimeout, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { Hooks } from '../src/agent/hooks/hooks.ts';
import { Notices } from '../src/agent/notices.ts';
import { readStreamInput } from '../src/frontends/headless/stream-input.ts';
import { MessageQueue } from '../src/frontends/message-queue.ts';
import { parseOutputSchema } from '../src/setup/output-schema.ts';
import { createAgent } from './support/agent.ts';
import { createProject } from './support/cli.ts';

setDefaultTimeout(60_000);

const bash = (command, more) => [toolUse('Bash', { command, ...more })];
const lastMessage = (t) => JSON.stringify(JSON.parse(t.sent()).messages.at(-1));
const line = (content, more) => JSON.stringify({ type: 'user', message: { role: 'user', content }, ...more });

/** Runs a turn, and calls `act` at the first event of this type. */
async function sendAnd(t, moment, act) {
  const events = [];
  for await (const event of t.agent.send('Begin.')) {
    if (event.type === moment && !events.some(({ type }) => type === moment)) await act();
    events.push(event);
  }
  return events;
}

test('a message and a change of mode arrive with the next result, and the message survives compaction', async () => {
  await using t = await createAgent();
  expect(t.agent.steer('Too early.')).toBe(false);
  t.replies.push(bash('seq 3000'));
  const events = await sendAnd(t, 'running', () => {
    for (const text of ['Use tabs.', 'Forget this.']) t.agent.steer(text);
    t.agent.withdraw('Forget this.');
    t.agent.mode = 'acceptEdits';
  });
  expect(lastMessage(t)).toMatch(/3000.*from default to acceptEdits.*"Use tabs\."/);
  expect(events.filter(({ type }) => type === 'steering')).toEqual([{ type: 'steering', text: 'Use tabs.' }]);
  await t.compact('');
  await t.send('More.');
  expect(t.sent()).toMatch(/The summary.*Begin\..*Use tabs\..*More\./);
  expect(t.sent()).not.toMatch(/2999|Forget this/);
});

test.each([
  ['done', 'Done.', 'request'],
  ['interrupted', bash('sleep 600'), 'running'],
])('a turn that is %s returns the message that it did not deliver', async (ending, reply, moment) => {
  await using t = await createAgent();
  t.replies.push(reply);
  const events = await sendAnd(t, moment, () => t.agent.steer('Late.') && ending !== 'done' && t.agent.interrupt());
  expect(events.at(-1)).toEqual({ type: 'end', ending, undelivered: ['Late.'] });
  expect(JSON.stringify(t.agent.history())).not.toContain('Late.');
});

test('a UserPromptSubmit hook can refuse a message, and the turn goes on', async () => {
  const hook = { event: 'UserPromptSubmit', command: 'if grep -q password; then exit 2; fi', env: {} };
  await using t = await createAgent({ hooks: new Hooks([hook], '/', new Notices()) });
  t.replies.push(bash('true'));
  const events = await sendAnd(t, 'running', () => ['My password.', 'Use tabs.'].map((text) => t.agent.steer(text)));
  expect(events.filter(({ type }) => type === 'steering').map(({ refusal }) => !!refusal)).toEqual([true, false]);
  expect([t.sent().includes('password'), t.sent().includes('Use tabs.')]).toEqual([false, true]);
});

test('a file that a steering message mentions is attached', async () => {
  await using t = await createAgent();
  t.replies.push(bash('true'));
  await sendAnd(t, 'running', () => t.agent.steer('See @sub/a.txt'));
  expect(lastMessage(t)).toMatch(/The user attached .*a\.txt.*See @sub/);
});

test("a steering message's image reaches the model once, and is stored", async () => {
  await using t = await createAgent();
  const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
  const images = [{ name: '[Image 1]', bytes: Buffer.from(pixel, 'base64') }];
  t.replies.push(bash('true'), bash('true'));
  await sendAnd(t, 'running', () => t.agent.steer('Match [Image 1]', { images }));
  const { conversationId } = t.agent.status();
  t.agent.clear();
  t.agent.resume(conversationId);
  await t.send('More.');
  expect(t.sent().match(/"type":"image"|Match \[Image 1]/g)).toEqual(['"type":"image"', 'Match [Image 1]']);
});

test("a job's end is reported during a turn and between turns, unless it was stopped", async () => {
  await using t = await createAgent();
  const background = (command) => bash(command, { run_in_background: true });
  const ended = [];
  const second = Promise.withResolvers();
  t.agent.onJobEnd(({ id }) => ended.push(id) === 2 && second.resolve());
  t.replies.push(
    [...background('sleep 600'), toolUse('Job', { action: 'stop', id: 'job1' })],
    background('until [ -e go ]; do sleep 0.02; done; exit 3'),
    [...background('exit 47'), toolUse('Job', { action: 'wait', id: 'job3' })],
  );
  await t.send('Begin.');
  expect(lastMessage(t)).toContain('The background job job3 exited with code 47');
  t.workspace.write('go', '');
  await second.promise;
  await t.send('More.');
  expect([ended, lastMessage(t)]).toEqual([['job3', 'job2'], expect.stringContaining('job2 exited with code 3')]);
});

test('a queued message does not overtake a command', () => {
  const steered = [];
  const queue = new MessageQueue({ steer: (text) => steered.push(text) > 0, withdraw: () => true });
  for (const text of ['first', '/model', 'second']) queue.add({ text }, { maySteer: text[0] !== '/' });
  queue.apply({ type: 'steering', text: 'first' });
  expect([steered, queue.withdraw()]).toEqual([['first'], ['/model', 'second']]);
});

test('stream input is read as people write it, and a bad line is named', async () => {
  const text = [
    `${line('a\u2028b')}\r`,
    '',
    'hello',
    line([{ type: 'image' }]),
    line(
      [
        { type: 'text', text: 'c' },
        { type: 'image', source: { data: 'aGk=' } },
      ],
      { priority: 'later' },
    ),
  ].join('\n');
  expect(await Array.fromAsync(readStreamInput(text.match(/.{1,7}/gs)))).toMatchObject([
    { text: 'a\u2028b', priority: 'next' },
    { problem: expect.stringMatching(/^Line 3 .* not a JSON object/) },
    { problem: expect.stringContaining('Only text and base64 images') },
    { text: 'c', attachments: { images: [{ bytes: Buffer.from('hi') }] }, priority: 'later' },
  ]);
});

const SCHEMA = '{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}';

test('one process takes turns, steering, a subagent and a schema from its streams', async () => {
  await using project = await createProject();
  const flags = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--json-schema', SCHEMA];
  const stdin = [line('First.'), line('Steer.'), line('Second.', { priority: 'later' })].join('\n');
  const agent = project.start(flags, { stdin });
  const call = toolUse('Agent', { description: 'Count', prompt: 'Count.' });
  await agent.answer((exchange) => exchange.reply([call]));
  const afterSubagent = await agent.answer((exchange) => exchange.reply('One.'));
  expect(JSON.stringify(afterSubagent.request.messages.at(-1))).toMatch(/One\..*Steer\./);
  expect((await agent.call('StructuredOutput', { n: 'one' })).text).toContain('/n must be integer');
  await agent.last((exchange) => exchange.reply([toolUse('StructuredOutput', { n: 1 })]));
  for (let attempt = 0; attempt < 5; attempt++) await agent.last((exchange) => exchange.reply('Just text.'));

  const { stdout, code } = await agent.ended;
  const lines = stdout.trim().split('\n').map(JSON.parse);
  expect(lines.filter((each) => each.parent_tool_use_id)).toMatchObject([
    { type: 'assistant', parent_tool_use_id: call.id },
  ]);
  expect([code, ...lines.filter(({ type }) => type === 'result')]).toMatchObject([
    1,
    { subtype: 'success', result: '{"n":1}', structured_output: { n: 1 } },
    { subtype: 'error_max_structured_output_retries', num_turns: 5 },
  ]);
});

test.each([
  ['schema.json', 'needs a JSON object'],
  ['{"type":"array"}', 'must have the type "object"'],
  ['{"properties":{"n":{"type":"whole"}}}', 'not a valid JSON Schema'],
])('--json-schema %s is refused', (text, message) => {
  expect(() => parseOutputSchema(text)).toThrow(message);
});
