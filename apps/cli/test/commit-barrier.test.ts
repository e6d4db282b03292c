import { expect, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { createAgent } from './support/agent.ts';

const bash = (command) => toolUse('Bash', { command });
const commit = (file) => toolUse('GitCommit', { message: `Add the file ${file} for a test`, files: [file] });

/** Sends the calls in one reply. Returns which of them failed, the commits' subjects and the new files. */
async function run(...calls) {
  await using t = await createAgent({ permissions: { allow: ['Bash', 'GitCommit'] } });
  t.workspace.sh('git init -qb work; git add .; git commit -qm Start');
  t.replies.push(calls);
  const events = await t.send('Work.');
  const results = events.find(({ type }) => type === 'results').message.content;
  return {
    failed: results.map(({ is_error }) => is_error === true),
    texts: results.map(({ content }) => content),
    commits: t.workspace.sh('git rev-list --count HEAD').trim(),
    untracked: t.workspace.sh('git ls-files --others').trim(),
  };
}

test('one reply can change, test and commit twice', async () => {
  expect(await run(bash('echo 1 > one'), commit('one'), bash('echo 2 > two'), commit('two'))).toMatchObject({
    failed: [false, false, false, false],
    commits: '3',
    untracked: '',
  });
});

test('after a failure, the calls before the commit still run, but the commit and what follows it do not', async () => {
  const result = await run(bash('exit 3'), bash('echo 1 > one'), commit('one'), bash('echo 2 > two'));
  expect(result).toMatchObject({ failed: [true, false, true, true], commits: '1', untracked: 'one' });
  expect(result.texts[2]).toStartWith('Not run, because an earlier call of Bash');
});

test("a commit that fails keeps the next commit's changes from being mixed with its own", async () => {
  const result = await run(commit('missing'), bash('echo 2 > two'));
  expect(result).toMatchObject({ failed: [true, true], commits: '1', untracked: '' });
  expect(result.texts[1]).toStartWith('Not run, because an earlier call of GitCommit');
});
