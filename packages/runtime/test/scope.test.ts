import { expect, test } from 'bun:test';
import { buildTool, effect, textOf } from '@helve/core';
import { createHarness } from '@helve/testkit';
import { bashTool } from '@helve/tool-bash';
import { readTool } from '@helve/tool-file-read';
import { writeTool } from '@helve/tool-file-write';
import { z } from 'zod';

const tool = (name, execute, more) =>
  buildTool({ name, description: 'A.', inputSchema: z.object({}), execute, ...more });
const write = (file_path) => ({ name: 'Write', input: { file_path, content: 'new\n' } });
const harness = (tools = []) =>
  createHarness({
    tools: [bashTool, readTool, writeTool, ...tools],
    files: { 'sub/a.txt': 'a\n' },
    approve: () => true,
  });

test('each scope has its own working folder, mode and tools', async () => {
  await using h = harness();
  const other = h.runtime.createScope({ tools: [bashTool] });
  await other.run({ name: 'Bash', input: { command: 'cd sub' } });
  other.mode = 'plan';
  expect([h.runtime.cwd, other.cwd]).toEqual([h.workspace.dir, h.workspace.path('sub')]);
  expect((await other.run({ name: 'Bash', input: { command: 'touch b' } })).isError).toBe(true);
  expect(h.workspace.exists('sub/b')).toBe(false);
  expect(textOf(await other.run(write('b')))).toContain('There is no tool called Write');
  expect((await h.runtime.run(write('b'))).isError).toBe(false);
});

test('a file that one scope has read is unread in another, and after forgetFilesRead', async () => {
  await using h = harness();
  await h.run('Read', { file_path: 'sub/a.txt' });
  expect((await h.runtime.createScope().run(write('sub/a.txt'))).isError).toBe(true);
  h.runtime.forgetFilesRead();
  expect((await h.runtime.run(write('sub/a.txt'))).isError).toBe(true);
  expect(h.workspace.read('sub/a.txt')).toBe('a\n');
});

test.each([
  ['its own scope', (runtime) => runtime],
  ['another scope', (runtime) => runtime.createScope()],
])('a tool that holds the write lock can run a call in %s', async (_, scopeOf) => {
  await using h = harness([tool('Delegate', () => scopeOf(h.runtime).run(write('b')))]);
  expect((await h.run('Delegate', {})).isError).toBe(false);
  expect(h.workspace.read('b')).toBe('new\n');
});

test('a second scope can read while the first writes, but its own write waits', async () => {
  const [started, mayEnd] = [Promise.withResolvers(), Promise.withResolvers()];
  const order = [];
  const slow = async (_, { files }) => {
    await files.write('slow', '');
    started.resolve();
    await mayEnd.promise;
    order.push('slow');
    return 'Done.';
  };
  await using h = harness([tool('Slow', slow, { effects: () => [effect.write('slow')] })]);
  const first = h.run('Slow', {});
  await started.promise;
  const progress = [];
  const second = h.runtime
    .createScope()
    .run(write('b'), { onProgress: (each) => progress.push(each) })
    .then(() => order.push('write'));
  const controller = new AbortController();
  const aborted = h.runtime.createScope().run(write('c'), { signal: controller.signal });
  const read = await h.runtime.createScope().run({ name: 'Bash', input: { command: 'ls' } });
  expect(textOf(read)).toBe('slow\nsub');
  controller.abort();
  expect((await aborted).isError).toBe(true);
  mayEnd.resolve();
  await Promise.all([first, second]);
  expect([order, h.workspace.exists('c')]).toEqual([['slow', 'write'], false]);
  expect(progress).toEqual([{ message: 'Waiting to write' }, {}]);
});

test('a tool is found by its alias, and a tool with a taken alias is not added', async () => {
  await using h = harness([tool('Time', () => 'noon', { aliases: ['Clock'] })]);
  expect((await h.run('Clock', {})).text).toBe('noon');
  expect(() => h.runtime.addTool(tool('Watch', () => '', { aliases: ['Clock'] }))).toThrow(
    'already a tool called Clock',
  );
  expect((await h.run('Watch', {})).text).toContain('There is no tool called Watch');
});
