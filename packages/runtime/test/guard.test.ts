import { expect, test } from 'bun:test';
import { createCheckpoints } from '@helve/checkpoint';
import { effect } from '@helve/core';
import { createHarness, createWorkspace, hasSandbox } from '@helve/testkit';
import { bashTool } from '@helve/tool-bash';
import { readTool } from '@helve/tool-file-read';
import { tool } from './support.ts';

const write = async ({ path }, { files }) => {
  await files.write(path, 'new');
  return 'written';
};
const writer = tool({ effects: ({ path }) => [effect.write(path)], execute: write });

test('what a tool did not declare is judged when it is tried', async () => {
  const reader = tool({ isReadOnly: true, execute: ({ path }, { files }) => files.readText(path) });
  await using harness = createHarness({
    tools: [reader],
    permissions: {},
    files: { 'open.txt': 'public', '.env': 'private' },
  });
  expect((await harness.run('Probe', { path: 'open.txt' })).text).toBe('public');
  expect((await harness.run('Probe', { path: '.env' })).denied).toBe(true);
  expect((await harness.run('Probe', { path: '.env' }, { approve: ({ kind }) => kind === 'further' })).text).toBe(
    'private',
  );
});

test.each([
  ['a read-only tool', { isReadOnly: true, execute: write }, 'declared read-only'],
  ['a tool that is not yet approved', { validateInput: write, execute: () => 'ran' }, 'before its call is approved'],
])('%s cannot write', async (_, parts, message) => {
  await using harness = createHarness({ tools: [tool(parts)], permissions: { defaultMode: 'bypassPermissions' } });
  expect((await harness.run('Probe', { path: 'a.txt' })).text).toContain(message);
  expect(harness.workspace.exists('a.txt')).toBe(false);
});

test('a context is of no use once its call has ended', async () => {
  const kept = [];
  await using harness = createHarness({ tools: [tool({ execute: (_, context) => String(kept.push(context)) })] });
  await harness.run('Probe', {});
  await expect(kept[0].files.write('late.txt', 'x')).rejects.toThrow('has ended');
});

test('a link that is turned elsewhere after the approval needs a new one', async () => {
  await using harness = createHarness({
    tools: [writer],
    permissions: {},
    files: { 'a.txt': 'a', '../outside.txt': 'mine' },
  });
  harness.workspace.sh('ln -s a.txt link');
  const approve = ({ kind }) => {
    harness.workspace.sh('ln -sf ../outside.txt link');
    return kind === 'call';
  };
  expect((await harness.run('Probe', { path: 'link' }, { approve })).denied).toBe(true);
  expect(harness.workspace.read('../outside.txt')).toBe('mine');
});

test('an error that quotes a secret file waits for the approval to read it', async () => {
  const quoting = tool({
    effects: () => [effect.read('.env')],
    validateInput: async (_, { files }) => ({ ok: false, message: await files.readText('.env') }),
    execute: () => 'ran',
  });
  await using harness = createHarness({ tools: [quoting], files: { '.env': 'private' } });
  expect((await harness.run('Probe', {})).text).not.toContain('private');
  expect((await harness.run('Probe', {}, { approve: () => false })).text).not.toContain('private');
  expect((await harness.run('Probe', {}, { approve: () => true })).text).toBe('private');
});

test('after an abort only an uninterruptible program starts', async () => {
  const controller = new AbortController();
  const tidy = tool({
    async execute(_, { processes }) {
      controller.abort();
      await processes.capture(['touch', 'ordinary']).catch(() => {});
      await processes.capture(['touch', 'clean-up'], { uninterruptible: true });
      return 'tidied';
    },
  });
  await using harness = createHarness({ tools: [tidy] });
  expect((await harness.run('Probe', {}, { signal: controller.signal })).text).toBe('tidied');
  expect(harness.workspace.sh('ls')).toBe('clean-up');
});

test('a failed checkpoint is reported, and in auto mode the command is then asked about', async () => {
  using other = createWorkspace({ files: { 'not-a-folder': '' } });
  const notices = [];
  const shell = tool({
    effects: () => [effect.shell('touch made')],
    async *call(_, { processes }) {
      return (yield* processes.shell('touch made')).output;
    },
  });
  await using harness = createHarness({
    tools: [shell],
    permissions: { defaultMode: 'auto', allow: ['Bash(touch *)'] },
    checkpoints: createCheckpoints({ workspace: other.dir, directory: other.path('not-a-folder') }),
    onNotice: (text) => notices.push(text),
  });
  expect((await harness.run('Probe', {})).denied).toBe(true);
  expect([harness.workspace.exists('made'), notices[0]]).toEqual([
    false,
    expect.stringContaining('Undo will not cover'),
  ]);
  await harness.run('Probe', {}, { approve: () => true });
  expect(harness.workspace.exists('made')).toBe(true);
});

const linuxTest = test.skipIf(process.platform !== 'linux' || !(await hasSandbox()));

linuxTest("what a command made in the sandbox's /tmp can be read and changed by that name, unasked", async () => {
  await using harness = createHarness({ tools: [bashTool, readTool, writer], permissions: { allow: ['Bash'] } });
  const folder = `/tmp/${crypto.randomUUID()}`;
  await harness.run('Bash', { command: `mkdir ${folder}; echo one > ${folder}/a` });
  expect((await harness.run('Read', { file_path: `${folder}/a` })).text).toContain('one');
  await harness.run('Probe', { path: `${folder}/b` });
  expect((await harness.run('Bash', { command: `cat ${folder}/b` })).text).toBe('new');
});
