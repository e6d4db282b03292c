import { expect, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { Hooks } from '../src/agent/hooks/hooks.ts';
import { Notices } from '../src/agent/notices.ts';
import { createAgent } from './support/agent.ts';

const bash = (command) => toolUse('Bash', { command });
const commit = (file) => toolUse('GitCommit', { message: `Add the file ${file} for a test`, files: [file] });

/** Sends the calls in one reply. Returns which of them failed, the commits' subjects and the new files. */
async function run(calls, { onRunning, ...options } = {}) {
  await using t = await createAgent({ permissions: { allow: ['Bash', 'GitCommit'] }, ...options });
  t.workspace.sh('git init -qb work; git add .; git commit -qm Start');
  t.replies.push(calls);
  const events = [];
  for await (const event of t.agent.send('Work.')) {
    if (event.type === 'running') onRunning?.(t);
    events.push(event);
  }
  expect(events.flatMap(({ type, id }) => (type === 'result' ? id : [])).sort()).toEqual(
    calls.map(({ id }) => id).sort(),
  );
  const results = events.find(({ type }) => type === 'results').message.content;
  return {
    failed: results.map(({ is_error }) => is_error === true),
    texts: results.map(({ content }) => content),
    commits: t.workspace.sh('git rev-list --count HEAD').trim(),
    untracked: t.workspace.sh('git ls-files --others').trim(),
  };
}

test('one reply can change, test and commit twice', async () => {
  expect(await run([bash('echo 1 > one'), commit('one'), bash('echo 2 > two'), commit('two')])).toMatchObject({
    failed: [false, false, false, false],
    commits: '3',
    untracked: '',
  });
});

test('after a failure, the calls before the commit still run, but the commit and what follows it do not', async () => {
  const result = await run([bash('exit 3'), bash('echo 1 > one'), commit('one'), bash('echo 2 > two')]);
  expect(result).toMatchObject({ failed: [true, false, true, true], commits: '1', untracked: 'one' });
  expect(result.texts[2]).toStartWith('Not run, because an earlier call of Bash');
});

test("a commit that fails keeps the next commit's changes from being mixed with its own", async () => {
  const result = await run([commit('missing'), bash('echo 2 > two')]);
  expect(result).toMatchObject({ failed: [true, true], commits: '1', untracked: '' });
  expect(result.texts[1]).toStartWith('Not run, because an earlier call of GitCommit');
});

test('a commit that the user declines is not called a failure, and holds back what follows it', async () => {
  const approve = () => ({ allow: false, reason: 'Use another message.' });
  const calls = [bash('echo 1 > one'), commit('one'), bash('echo 2 > two')];
  const result = await run(calls, { permissions: { allow: ['Bash'] }, approve });
  expect(result).toMatchObject({ failed: [false, true, true], commits: '1', untracked: 'one' });
  expect(result.texts[1]).toContain('Use another message.');
  expect(result.texts[2]).toStartWith('Not run, because an earlier call of GitCommit in this reply was denied.');
});

test('a call with unusable input holds back the commit', async () => {
  const result = await run([bash('echo 1 > one'), toolUse('Bash', { script: 'true' }), commit('one')]);
  expect(result).toMatchObject({ commits: '1', untracked: 'one' });
});

test.each([
  ['reports a problem', 'echo The linter fails. >&2; exit 2'],
  ['ends the turn', `echo '{"continue": false}'`],
])('a hook that %s after a call holds back the commit', async (_, command) => {
  const hooks = new Hooks([{ event: 'PostToolUse', command, env: {} }], '/', new Notices());
  const result = await run([bash('echo 1 > one'), commit('one')], { hooks });
  expect(result).toMatchObject({ failed: [false, true], commits: '1' });
  expect(result.texts[1]).toStartWith('Not run, because a hook objected to an earlier call of Bash');
});

test('a message that the user sends while the tests run reaches the model before the commit', async () => {
  const onRunning = ({ agent, workspace }) => {
    agent.steer('Do not commit yet.');
    workspace.write('one', '1\n');
  };
  const result = await run([bash('until [ -e one ]; do sleep 0.01; done'), commit('one')], { onRunning });
  expect(result).toMatchObject({ failed: [false, true], commits: '1' });
  expect(result.texts[1]).toStartWith('Not run, because the user has sent a message.');
});

test('after an interrupt, each call gets one result and nothing is committed', async () => {
  const calls = [bash('echo 1 > one; sleep 60'), commit('one'), bash('echo 2 > two')];
  const result = await run(calls, { onRunning: ({ agent }) => agent.interrupt() });
  expect(result).toMatchObject({ failed: [true, true, true], commits: '1' });
  expect(result.texts[1]).toBe('The call was interrupted before it started.');
});
