import { expect, test } from 'bun:test';
import { createHarness, describeConformance } from '@helve/testkit';
import { sampleTool } from '../src/main.ts';
import { sampleView } from '../src/UI.tsx';

const files = { 'notes.txt': 'one two\nthree\n' };
const input = { file_path: 'notes.txt' };

describeConformance(sampleTool, { test, files, input });

test('counts the words', async () => {
  await using harness = createHarness({ tools: [sampleTool], files });
  expect((await harness.run(sampleTool.name, input)).data).toEqual({ words: 3 });
});

test('says what to do about a missing file', async () => {
  await using harness = createHarness({ tools: [sampleTool] });
  const { isError, text } = await harness.run(sampleTool.name, input);
  expect(isError).toBe(true);
  expect(text).toContain('Find the path with Glob');
});

test('sums up the result in the terminal', () => {
  expect(sampleView.summary?.({ words: 3 }, input)).toBe('3 words');
});
