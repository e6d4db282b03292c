import { expect, test } from 'bun:test';
import { stripVTControlCharacters } from 'node:util';
import { buildTool } from '@helve/core';
import { createHarness } from '@helve/testkit';
import { exitPlanModeTool } from '@helve/tool-exit-plan-mode';
import { editTool } from '@helve/tool-file-edit';
import { readTool } from '@helve/tool-file-read';
import { writeTool } from '@helve/tool-file-write';
import { globTool } from '@helve/tool-glob';
import { grepTool } from '@helve/tool-grep';
import { jobTool } from '@helve/tool-job';
import { replaceTool } from '@helve/tool-replace';
import { Text } from 'ink';
import { z } from 'zod';
import { finishedCallRows } from '../../src/frontends/terminal/transcript/call.tsx';
import { CallPresenter } from '../../src/frontends/terminal/transcript/call-presenter.tsx';

const TOOLS = [editTool, readTool, writeTool, globTool, grepTool, jobTool, replaceTool];

async function shown(name, input, tools = TOOLS) {
  await using harness = createHarness({ tools, files: { 'a.txt': 'one\ntwo\n' } });
  const result = await harness.run(name, input);
  const presenter = new CallPresenter(harness.runtime, name, input);
  return finishedCallRows({ presenter, result, isDenied: false, elapsedMs: 0 }, false, 79).map(
    stripVTControlCharacters,
  );
}

const ownTool = (hooks) =>
  buildTool({
    name: 'Mine',
    description: 'Mine.',
    inputSchema: z.looseObject({}),
    execute: () => 'done\x1b[8m',
    ...hooks,
  });

test.each([
  ['Read', { file_path: 'a.txt' }, ['● Read a.txt · 2 lines']],
  ['Read', { file_path: 'a.txt', offset: 2 }, ['● Read a.txt · lines 2–2 of 2']],
  [
    'Edit',
    { file_path: 'a.txt', old_string: 'two', new_string: '2' },
    ['● Edit a.txt · +1 -1', '    1   one', '    2 - two', '    2 + 2'],
  ],
  ['Write', { file_path: 'b.txt', content: 'b\n' }, ['● Write b.txt · new, 1 line', '    1 + b']],
  ['Glob', { pattern: '*.txt' }, ['● Glob *.txt · 1 file']],
  ['Grep', { pattern: 'o', output_mode: 'content' }, ['● Grep o · 2 lines in 1 file']],
  ['Job', { action: 'list' }, ['● Job list · 0 jobs']],
  [
    'Replace',
    { pattern: 'o', replacement: '0', glob: '*' },
    ['● Replace o → 0 in * · 2 places in 1 file', '    a.txt (2)'],
  ],
])('shows %s %j through its view', async (name, input, rows) => expect(await shown(name, input)).toEqual(rows));

test('shows bad input and unknown tools from their text', async () => {
  expect((await shown('Read', { file_path: 7 }))[0]).toBe('✗ Read file_path: 7');
  expect((await shown('No\x1bpe', null))[0]).toBe('✗ No␛pe');
});

test("uses a tool's own hooks, for text or an element, and gives them only safe text", async () => {
  const tool = ownTool({
    renderToolUse: ({ a }) => `about ${a}`,
    renderToolResult: ({ content }) => <Text>[{content}]</Text>,
  });
  expect(await shown('Mine', { a: 1 }, [tool])).toEqual(['● Mine about 1', '    [done␛[8m]']);
});

test('falls back to the generic view when a hook or its element throws', async () => {
  const fail = () => {
    throw new Error('broken');
  };
  const Broken = fail;
  const tool = ownTool({ renderToolUse: fail, renderToolResult: () => <Broken /> });
  expect(await shown('Mine', { a: 1, b: 'x' }, [tool])).toEqual(['● Mine a: 1, b: "x"', '    done']);
});

test('an approved plan is formatted, and its escapes stay text', () => {
  const plan = '# Fix\n\n1. Edit **one** file \x1b[2J';
  const presenter = new CallPresenter({ tools: [exitPlanModeTool], workspace: '/w' }, 'ExitPlanMode', { plan });
  const rows = presenter.resultRows({ content: '', data: { approved: true, mode: 'auto' } }, false, 60);
  expect(rows.map(stripVTControlCharacters).at(-1)).toBe('1. Edit one file ␛[2J');
});
