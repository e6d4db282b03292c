import { afterEach, expect, test } from 'bun:test';
import { createWorkspace } from '@helve/testkit';
import { bashTool } from '@helve/tool-bash';
import { createRuntime } from '../src/main.ts';

const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});

function open(hooks, permissions = {}) {
  const workspace = createWorkspace({ files: { '.env': 'TOKEN=1\n' } });
  const options = { cwd: workspace.dir, env: workspace.env, sandbox: { mode: 'off' } };
  const runtime = createRuntime({ ...options, tools: [bashTool], permissions, hooks });
  cleanUps.push(runtime.close, workspace.remove);
  const bash = (command, runOptions) => runtime.run({ name: 'Bash', input: { command } }, runOptions);
  return { runtime, workspace, bash };
}

test.each(['beforeCall', 'beforeApproval'])('an allow from %s ranks as an allow rule does', async (point) => {
  const { bash } = open(
    { [point]: () => ({ decision: 'allow' }) },
    { deny: ['Bash(touch d)'], ask: ['Bash(touch a)'] },
  );
  expect((await bash('touch fine')).isError).toBe(false);
  for (const command of ['touch d', 'touch a', 'cat .env']) expect((await bash(command)).denied).toBe(true);
});

test('rewritten input is parsed and judged, even in a call that the user typed', async () => {
  let input = null;
  const { bash } = open({ beforeCall: () => ({ input }) }, { deny: ['Bash(touch d)'] });
  input = { command: 'touch d' };
  expect((await bash('ls')).content).toContain('The rule Bash(touch d) denies');
  input = { command: 'cat .env' };
  expect((await bash('ls', { approved: true })).denied).toBe(true);
  input = { command: 7 };
  expect((await bash('ls')).content).toMatch(/a hook failed: The input to Bash is not valid/);
  input = { command: 'echo new' };
  expect((await bash('ls')).content).toBe('new');
});

test("a hook's question reaches the user, and no mode answers it", async () => {
  const { runtime, bash } = open({ beforeCall: () => ({ decision: 'ask', reason: 'Is it Friday?' }) });
  const approve = ({ reasons }) => reasons.includes('Is it Friday?');
  expect((await bash('ls', { approve })).isError).toBe(false);
  runtime.mode = 'bypassPermissions';
  expect((await bash('ls', { approve })).denied).toBe(true);
});

test('a hook that throws denies the call, or withholds its result', async () => {
  const fail = () => Promise.reject(new Error('broken'));
  const before = open({ beforeCall: fail }, { allow: ['Bash'] });
  expect((await before.bash('touch a')).denied).toBe(true);
  expect(before.workspace.exists('a')).toBe(false);
  expect((await open({ afterCall: fail }).bash('echo private')).content).toBe(
    'Bash ran, but a hook then failed: broken',
  );
});

test('hooks hold in every scope, and are told whose call it is', async () => {
  const { runtime } = open({ afterCall: ({ scope }, result) => ({ ...result, content: scope.agent.type }) });
  const scope = runtime.createScope({ agent: { id: '1', type: 'reviewer' } });
  expect((await scope.run({ name: 'Bash', input: { command: 'ls' } })).content).toBe('reviewer');
});

test('an interrupt does not wait for a hook', async () => {
  const controller = new AbortController();
  const { bash } = open({ beforeCall: () => new Promise(() => controller.abort()) });
  expect((await bash('ls', { signal: controller.signal })).content).toMatch(/interrupted/i);
});
