import { expect, test } from 'bun:test';
import { createHarness, describeConformance } from '@helve/testkit';
import { createAgentTool } from '../src/main.ts';

const types = [
  { name: 'general', description: 'Any\ntask' },
  { name: 'Explore', description: 'Only reads' },
];
const echo = async ({ type, prompt }) => ({ answer: `${type.name}: ${prompt}`, calls: 2, tokens: 30 });
const input = { description: 'Look', prompt: 'Find it.' };
const permissions = { allow: ['Agent(*)'] };
const harnessFor = (run, more) =>
  createHarness({ tools: [createAgentTool({ types, run })], permissions: { ...permissions, ...more } });

describeConformance(createAgentTool({ types, run: echo }), { test, input, permissions });

test('lists the types, and offers only the fields that have an effect', () => {
  const { description, jsonSchema } = createAgentTool({ types, run: echo });
  expect(description).toEndWith('\n- general: Any task\n- Explore: Only reads');
  expect(Object.keys(jsonSchema.properties)).toEqual(['description', 'prompt', 'subagent_type', 'model']);
});

test.each([
  [{}, 'general: Find it.', false],
  [{ subagent_type: 'explore', run_in_background: false }, 'Explore: Find it.', false],
  [{ run_in_background: true }, 'this one has ended', false],
  [{ subagent_type: 'cook' }, 'The types are: general, Explore.', true],
  [{ prompt: ' ' }, 'The prompt is empty', true],
  [{ isolation: 'worktree' }, 'isolation is not supported', true],
])('answers %j', async (more, text, isError) => {
  await using harness = harnessFor(echo);
  expect(await harness.run('Task', { ...input, ...more })).toMatchObject({
    text: expect.stringContaining(text),
    isError,
  });
});

test.each(['Agent(Explore)', 'Task(Explore)'])('%s denies one type', async (rule) => {
  await using harness = harnessFor(echo, { deny: [rule] });
  expect((await harness.run('Agent', { ...input, subagent_type: 'explore' })).denied).toBe(true);
  expect((await harness.run('Agent', input)).data).toEqual({ calls: 2, tokens: 30 });
});

test('runs eight at a time, and one that throws gives its place to the next', async () => {
  const [gate, waiting] = [Promise.withResolvers(), Promise.withResolvers()];
  let started = 0;
  await using harness = harnessFor(async () => {
    const isEarly = ++started <= 8;
    await gate.promise;
    if (isEarly) throw new Error('crashed');
    return { answer: 'Done.' };
  });
  const results = Array.from({ length: 9 }, () => harness.run('Agent', input, { onProgress: waiting.resolve }));
  expect([(await waiting.promise).message, started]).toEqual(['waiting for another subagent to end', 8]);
  gate.resolve();
  expect((await Promise.all(results)).map(({ isError }) => isError)).toEqual([...Array(8).fill(true), false]);
});
