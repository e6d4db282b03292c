import { expect, test } from 'bun:test';
import { createHarness, describeConformance, hasSandbox } from '@helve/testkit';
import { bashTool } from '@helve/tool-bash';
import { writeTool } from '@helve/tool-file-write';
import { jobTool } from '@helve/tool-job';
import { exitPlanModeTool } from '../src/main.ts';

const input = { plan: '# Fix\n1. Write a.txt.' };
const choose = (index) => async (question) => [question.choices[index].label];
const planning = (options) =>
  createHarness({
    tools: [exitPlanModeTool, writeTool, bashTool],
    permissions: { defaultMode: 'plan', allow: ['ExitPlanMode', 'Write', 'Bash'] },
    ...options,
  });

describeConformance(exitPlanModeTool, {
  test,
  input,
  answer: choose(0),
  setup: ({ runtime }) => Object.assign(runtime, { mode: 'plan' }),
});

test.each([
  ['the first choice', choose(0), 'auto', 'approved the plan'],
  ['the second choice', choose(1), 'default', 'approved the plan'],
  ['a comment', async () => ['yes, but use tabs'], 'plan', 'They said: yes, but use tabs'],
  ['no answer', async () => undefined, 'plan', 'did not approve'],
  ['nobody to ask', undefined, 'plan', 'plan mode stays on'],
  ['an answerer that fails', () => Promise.reject(new Error('closed')), 'plan', 'closed'],
])('with %s, the next call runs in the right mode', async (_, answer, mode, text) => {
  await using harness = planning({ answer, approve: () => true });
  const [result, write] = await Promise.all([
    harness.run('ExitPlanMode', { ...input, mode: 'auto', allowedPrompts: [] }, { approved: true }),
    harness.run('Write', { file_path: 'a.txt', content: 'a' }),
  ]);
  expect(result.text).toContain(text);
  expect([harness.runtime.mode, write.isError]).toEqual([mode, mode === 'plan']);
});

test('shows the plan, or points to the conversation', async () => {
  const shown = [];
  await using harness = planning({ answer: async ({ text, isPlan }) => void shown.push([text, isPlan]) });
  for (const each of [input, {}, { plan: ' ' }]) await harness.run('ExitPlanMode', each);
  expect(shown).toEqual([
    [input.plan, true],
    ['The plan is in the conversation above.', true],
  ]);
});

test('outside plan mode, nothing is asked and the mode stays', async () => {
  await using harness = planning({ permissions: {}, answer: choose(0) });
  expect((await harness.run('ExitPlanMode', input)).text).toContain('Plan mode is off');
  expect(harness.runtime.mode).toBe('default');
});

test('a subagent cannot leave plan mode', async () => {
  await using harness = planning({ answer: choose(0) });
  const subagent = harness.runtime.createScope({ agent: { id: '1', type: 'general' } });
  expect([(await subagent.run({ name: 'ExitPlanMode', input })).isError, subagent.mode]).toEqual([true, 'plan']);
});

test.skipIf(!(await hasSandbox()))('a command in plan mode runs, changes nothing, and is told why', async () => {
  await using harness = planning({ files: { 'test.sh': 'echo ran; touch "$PWD/made"' } });
  const { text } = await harness.run('Bash', { command: 'bash test.sh' });
  expect(text).toMatch(/^ran.*in plan mode, a command has no network/ms);
  expect(harness.workspace.exists('made')).toBe(false);
});

test.skipIf(!(await hasSandbox()))("a command in plan mode cannot reach an earlier job's server", async () => {
  const server = "Bun.serve({ port: 47613, hostname: '127.0.0.1', fetch: () => new Response('reached') });";
  const client = "console.log(await (await fetch('http://127.0.0.1:47613')).text());";
  await using harness = planning({
    tools: [bashTool, jobTool],
    files: { 'server.js': `${server} console.log('ready');`, 'client.js': client },
  });
  const run = async (command, more) => (await harness.run('Bash', { command, ...more }, { approved: true })).text;
  harness.runtime.mode = 'default';
  await run(`${process.execPath} server.js`, { run_in_background: true });
  await harness.run('Job', { action: 'wait', id: 'job1', until: 'ready' });
  expect(await run(`${process.execPath} client.js`)).toStartWith('reached');
  harness.runtime.mode = 'plan';
  expect(await run(`${process.execPath} client.js`)).toContain('in plan mode, a command has no network');
  for (const command of ['curl -s http://127.0.0.1:47613', 'true < /dev/tcp/127.0.0.1/47613 && echo reached'])
    expect(await run(command)).not.toStartWith('reached');
});
