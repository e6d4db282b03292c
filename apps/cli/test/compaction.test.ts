import { expect, setDefaultTimeout, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { createProject, historyOf } from './support/cli.ts';

setDefaultTimeout(60_000);
const GO = ['-p', 'Count to 5,000, and never use tabs.', '--allowedTools', 'Bash'];
const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const THINKING = { type: 'thinking', thinking: 'Hm.', signature: 'c2ln' };
const refuse =
  (message, type = 'invalid_request_error') =>
  (exchange) =>
    exchange.fail(400, type, message);
const tooLong = refuse('prompt is too long: 250000 tokens > 200000 maximum');

async function fill(agent, calls) {
  for (let call = 1; call <= calls; call++) {
    await agent.answer((exchange) =>
      exchange.reply([THINKING, toolUse('Bash', { command: `seq 2000; echo step-$((${call}))` })]),
    );
  }
}

test.each([
  ['the API', { routes: { '/v1/models/claude-sonnet-5-5': { max_input_tokens: 50_000 } } }],
  ['llama.cpp', { routes: { '/props': { default_generation_settings: { n_ctx: 50_000 } } } }],
  ['the settings', { settings: { contextWindow: 50_000 } }],
])('it compacts before a window given by %s fills', async (_, options) => {
  await using project = await createProject(options);
  const agent = project.start(GO);
  await fill(agent, 4);
  const last = toolUse('Bash', { command: 'echo step-$((5))' });
  const summaryRequest = await agent.answer((exchange) =>
    exchange.reply([last], { usage: { cache_read_input_tokens: 45_000 } }),
  );
  expect(historyOf(summaryRequest)).toContain('step-1');

  const history = historyOf(await agent.answer((exchange) => exchange.reply('The summary.')));
  expect(history).toMatch(/The summary.*never use tabs.*step-5/);
  expect(history).not.toMatch(/step-1|c2ln/);
  await agent.finish();
  expect(project.workspace.sh('cat ~/.local/share/helve/conversations/*/*.jsonl')).toContain('step-1');
  expect(historyOf(await project.start(['-p', 'More.', '-c']).request())).not.toContain('step-1');
});

test('a large conversation that still fits its window is resumed whole', async () => {
  await using project = await createProject({ routes: { '/v1/models/roomy': { max_input_tokens: 1_000_000 } } });
  const agent = project.start([...GO, '--model', 'roomy']);
  await agent.last((exchange) => exchange.reply('Done.', { usage: { input_tokens: 300_000 } }));
  await agent.ended;
  expect((await project.start(['-p', 'More.', '-c']).request()).request.messages).toHaveLength(3);
});

test('a summary request that is too long is shrunk, and at last done without', async () => {
  await using project = await createProject();
  const agent = project.start(GO);
  await fill(agent, 8);
  const sizes = [];
  let exchange = await agent.answer(
    refuse('request (70000 tokens) exceeds the available context size', 'exceed_context_size_error'),
  );
  while (!exchange.request.tools) {
    sizes.push(historyOf(exchange).length);
    exchange = await agent.answer(tooLong);
  }
  expect(sizes[1]).toBeLessThan(sizes[0] / 2);
  expect(historyOf(exchange)).toMatch(/Only extracts.*never use tabs.*step-8/);
});

test('if nothing fits it stops with the cause', async () => {
  await using project = await createProject();
  const agent = project.start(GO);
  await fill(agent, 2);
  for (let tries = 0; tries < 3; tries++) {
    await agent.answer(tooLong);
    await agent.answer((exchange) => exchange.reply('The summary.'));
  }
  await agent.last(tooLong);
  expect(await agent.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('does not fit') });
});

test('a request that was too large on its own does not block the next', async () => {
  await using project = await createProject({
    respond: (exchange) => (historyOf(exchange).length > 500_000 ? tooLong(exchange) : exchange.reply('Fine.')),
  });
  expect((await project.run(['-p'], { stdin: 'log '.repeat(500_000) })).stderr).toContain('does not fit');
  expect(await project.run(['-p', 'Never mind.', '-c'])).toMatchObject({ code: 0, stdout: 'Fine.\n' });
});

test.each([
  ['messages.2.content.0.tool_result.content.1.image: Could not process image', 'base64'],
  ['messages.1.content.0: Invalid `signature` in `thinking` block', 'c2ln'],
])('an item that the API rejects is left out for good: %s', async (message, trace) => {
  await using project = await createProject({ files: { 'a.png': PIXEL } });
  const agent = project.start(GO);
  expect(
    historyOf(await agent.answer((exchange) => exchange.reply([THINKING, toolUse('Read', { file_path: 'a.png' })]))),
  ).toContain(trace);
  expect(historyOf(await agent.answer(refuse(message)))).not.toMatch(new RegExp(`${trace}|c2ln`));
  await agent.finish();
  expect(historyOf(await project.start(['-p', 'More.', '-c']).request())).not.toContain(trace);
});

test('any other rejected item is left behind by a summary', async () => {
  await using project = await createProject();
  const agent = project.start(GO);
  await fill(agent, 1);
  await agent.answer(refuse('messages.1.content.1.tool_use.name: something new'));
  const { request } = await agent.answer((exchange) => exchange.reply('The summary.'));
  expect(request.messages).toHaveLength(1);
});

test('a tool whose definition the API refuses is left out, and named', async () => {
  await using project = await createProject();
  const agent = project.start(GO);
  const namesIn = ({ request }) => request.tools.map(({ name }) => name);
  const before = namesIn(await agent.request());
  const after = namesIn(await agent.answer(refuse('tools.2.custom.input_schema: JSON schema is invalid')));
  expect(after).toEqual(before.toSpliced(2, 1));
  expect(await agent.finish()).toMatchObject({ code: 0, stderr: expect.stringContaining(`the tool ${before[2]}`) });
});

test('after a compaction, Write needs the file to be read again', async () => {
  await using project = await createProject({ files: { 'a.txt': 'a\n' }, settings: { contextWindow: 50_000 } });
  const agent = project.start(['-p', 'Go.', '--allowedTools', 'Write']);
  await agent.call('Read', { file_path: 'a.txt' });
  const usage = { cache_read_input_tokens: 45_000 };
  await agent.answer((exchange) => exchange.reply([toolUse('Glob', { pattern: '*' })], { usage }));
  await agent.answer((exchange) => exchange.reply('The summary.'));
  expect(JSON.stringify(await agent.call('Write', { file_path: 'a.txt', content: 'b\n' }))).toContain('not read it');
  expect(project.workspace.read('a.txt')).toBe('a\n');
});
