import { expect, test } from 'bun:test';
import { createHarness, describeConformance } from '@helve/testkit';
import { createToolSearchTool, loadedToolNames } from '../src/main.ts';

const tool = createToolSearchTool(() => [
  { name: 'git__add_issue_comment', description: 'Comments on an issue' },
  { name: 'git__listIssues', description: 'Lists them' },
  { name: 'git__merge', description: 'Merges a pull request, and closes its issue' },
  { name: 'db__query', description: 'Runs SQL' },
]);

async function run(input) {
  await using harness = createHarness({ tools: [tool], permissions: {} });
  return await harness.run('ToolSearch', input);
}

describeConformance(tool, { test, input: { query: 'issue' } });

test.each([
  [{ query: 'issue' }, ['git__listIssues', 'git__add_issue_comment', 'git__merge']],
  [{ query: 'git pull requests', max_results: 1 }, ['git__merge']],
  [{ query: 'git__merge' }, ['git__merge']],
  [{ query: 'select: db__query, git__merge,other', max_results: 1 }, ['db__query', 'git__merge']],
  [{ query: 'weather' }, []],
])('%j loads %j', async (input, names) => {
  const { data, text } = await run(input);
  expect([data.names, loadedToolNames(text)]).toEqual([names, names]);
});

test('names what it did not find, and refuses an empty query', async () => {
  expect((await run({ query: 'select:db__query,other' })).text).toBe('Loaded: db__query\nNot found: other');
  for (const query of [' ', 'select:']) expect((await run({ query })).text).toContain('The query is empty');
});
