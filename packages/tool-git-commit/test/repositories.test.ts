import { expect, setDefaultTimeout, test } from 'bun:test';
import { textOf } from '@helve/core';
import { createRuntime } from '@helve/runtime';
import { until } from '@helve/testkit';
import { gitCommitTool } from '../src/main.ts';
import { approver, MESSAGE, sandboxed } from './support.ts';

setDefaultTimeout(60_000);

/** One call, with another folder as the workspace. */
async function commitIn(repo, folder, input) {
  const options = { cwd: repo.path(folder), env: repo.env, permissions: { allow: ['GitCommit'] } };
  const runtime = createRuntime({ tools: [gitCommitTool], ...options });
  const result = await runtime.run({ name: 'GitCommit', input: { message: MESSAGE, ...input } });
  await runtime.close();
  return textOf(result);
}

const DIVERGE = `git switch -qc side; echo side > a.txt; git commit -qam Side --author='Side <side@example.com>'
  git switch -q work; echo work > a.txt; git commit -qam Work`;

test.each(['sha1', 'sha256'])('makes the first commit of a %s repository', async (format) => {
  await using repo = sandboxed({ git: false });
  repo.sh(`git init -q --object-format=${format}`);
  expect(await repo.refusal({ amend: true })).toContain('no commit to amend');
  expect(await repo.refusal()).toContain('nothing is staged');
  await repo.commit({ files: ['a.txt'] });
  expect(repo.status()).toEqual(['?? b.txt']);
});

test('reports a commit on a detached HEAD', async () => {
  await using repo = sandboxed();
  repo.sh('git switch -q --detach; echo x > a.txt');
  const { text, data } = await repo.commit({ files: ['a.txt'] });
  expect(text).toContain('detached HEAD');
  expect(data.branch).toBeNull();
});

test('resolves paths relative to a subfolder', async () => {
  await using repo = sandboxed();
  repo.sh('mkdir -p deep/er; echo n > deep/er/a.txt; echo x > b.txt; echo x > a.txt');
  expect(await commitIn(repo, 'deep/er', { files: ['a.txt', '../../b.txt'] })).toStartWith('Committed');
  expect(repo.committed()).toEqual(['b.txt', 'deep/er/a.txt']);
});

test('commits in a worktree', async () => {
  await using repo = sandboxed();
  repo.sh('git worktree add -q -b other ../other; cd ../other; echo x > a.txt; echo y > b.txt; git add b.txt');
  expect(await commitIn(repo, '../other', { files: ['a.txt'] })).toContain('on other');
  expect(repo.git('-C', '../other', 'status', '--porcelain')).toBe('M  b.txt');
  expect(repo.status()).toEqual([]);
});

test('commits in a submodule, and then its new position', async () => {
  await using repo = sandboxed();
  repo.sh('git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib');
  await repo.commit({ files: ['.gitmodules', 'lib'] });
  repo.write('lib/a.txt', 'x\n');
  expect(await repo.refusal({ files: ['lib/a.txt'] })).toContain('move into the submodule');
  expect(await commitIn(repo, 'lib', { files: ['a.txt'] })).toStartWith('Committed');
  await repo.commit({ files: ['lib'] });
  expect(repo.status()).toEqual([]);
});

test('refuses conflicts and part of a merge, then ends a merge that changes nothing', async () => {
  await using repo = sandboxed();
  repo.sh(`${DIVERGE}; git merge side || true`);
  expect(await repo.refusal()).toMatch(/unresolved conflicts.*\n {2}a.txt/);
  expect(await repo.refusal({ files: ['a.txt'] })).toContain('merge is in progress');
  expect(await repo.refusal({ amend: true })).toContain('merge is in progress');
  repo.sh('echo work > a.txt; git add a.txt');
  expect((await repo.commit()).text).toContain('concludes the merge');
  expect(repo.git('rev-parse', 'HEAD^2')).toBe(repo.git('rev-parse', 'side'));
  expect(repo.exists('.git/MERGE_HEAD')).toBe(false);
});

test.each(['merge', 'rebase'])('refuses the markers that a %s left in a staged file', async (operation) => {
  await using repo = sandboxed();
  repo.sh(`${DIVERGE}; git ${operation} side || true; git add -A`);
  expect(await repo.refusal()).toMatch(/a\.txt:1: the marker of an unresolved conflict/);
});

test('lets a file quote conflict markers when nothing is being merged', async () => {
  await using repo = sandboxed();
  repo.write('guide.md', '<<<<<<< ours\n=======\n>>>>>>> theirs\n');
  expect((await repo.commit({ files: ['guide.md'] })).isError).toBe(false);
});

test('says which of the named paths are not in the commit', async () => {
  await using repo = sandboxed({ files: { 'a.txt': 'a', 'same.txt': 's', 'src/old': 'moved text' } });
  repo.sh('echo new > a.txt; mv src/old src/new');
  const { text } = await repo.commit({ files: ['a.txt', 'same.txt', 'src/old', 'src/new', 'src'] });
  expect(text).toEndWith('git sees no change in them:\n  same.txt');
});

test('shows the author that a cherry-pick will keep', async () => {
  await using repo = sandboxed({ permissions: {} });
  repo.sh(`${DIVERGE}; git cherry-pick side || true; echo both > a.txt; git add a.txt`);
  const user = approver();
  const { data } = await repo.commit({}, user);
  expect([user.requests[0].preview.data.author.name, data.author.name]).toEqual(['Side', 'Side']);
});

test('commits during a rebase, which can then go on', async () => {
  await using repo = sandboxed();
  repo.sh(`${DIVERGE}; git rebase side || true; echo both > a.txt; git add a.txt`);
  expect((await repo.commit()).text).toContain('git rebase --continue');
  repo.git('rebase', '--continue');
  expect(repo.git('log', '-2', '--format=%s', 'work')).toBe(`${MESSAGE}\nSide`);
});

test('keeps a sparse checkout sparse and a split index split', async () => {
  await using repo = sandboxed({ files: { 'in/a': 'a', 'in/b': 'b', 'out/c': 'c' } });
  for (const setup of [
    'git sparse-checkout set --sparse-index in',
    'git sparse-checkout reapply --no-sparse-index; git config core.splitIndex true',
  ]) {
    repo.sh(`${setup}; echo x >> in/a; echo x >> in/b; git add in/b`);
    await repo.commit({ files: ['in/a'] });
    expect(repo.committed()).toEqual(['in/a']);
    expect(repo.git('ls-files', '-v')).toBe('H in/a\nH in/b\nS out/c');
    expect(repo.status()).toEqual(['M  in/b']);
  }
  expect(repo.git('rev-parse', '--shared-index-path')).toContain('sharedindex');
});

test('applies clean filters and line-ending conversion', async () => {
  await using repo = sandboxed();
  repo.sh("git config core.autocrlf true; git config filter.upper.clean 'tr a-z A-Z'");
  repo.sh("echo 'b.txt filter=upper' > .git/info/attributes; printf 'x\\r\\ny\\r\\n' > a.txt; echo shout > b.txt");
  await repo.commit({ files: ['a.txt', 'b.txt'] });
  expect([repo.git('show', 'HEAD:a.txt'), repo.git('show', 'HEAD:b.txt')]).toEqual(['x\ny', 'SHOUT']);
});

test('ignores inherited git environment variables', async () => {
  await using other = sandboxed();
  const stray = { GIT_DIR: other.path('.git'), GIT_INDEX_FILE: other.path('.git/index'), GIT_GLOB_PATHSPECS: '1' };
  await using repo = sandboxed({ env: { ...stray, GIT_AUTHOR_NAME: 'From Env' } });
  repo.write('a.txt', 'x\n');
  expect((await repo.commit({ files: ['a.txt'] })).data.author.name).toBe('From Env');
  expect(other.git('rev-list', '--count', 'HEAD')).toBe('1');
});

test("waits for someone else's lock, and never removes it", async () => {
  await using repo = sandboxed();
  repo.sh('echo x > a.txt; touch .git/index.lock');
  expect(await repo.refusal({ files: ['a.txt'] })).toContain('index.lock');
  expect(repo.exists('.git/index.lock')).toBe(true);
  const trace = repo.traceGit();
  const committing = repo.commit({ files: ['a.txt'] });
  // A second check for the lock shows that the first one found it.
  await until(() => trace().match(/start .*hash-object.*index\.lock/g)?.length >= 2);
  repo.sh('rm .git/index.lock');
  await committing;
});

test('explains a missing identity, repository or git', async () => {
  await using nameless = sandboxed();
  nameless.sh("git config --global user.name ''");
  expect(await nameless.refusal({ amend: true })).toContain('user.name');
  await using plain = sandboxed({ git: false });
  expect((await plain.run()).text).toContain('no git working tree');
  plain.sh('mkdir bin; ln -s $(command -v bash) bin');
  await using gitless = sandboxed({ env: { PATH: plain.path('bin') } });
  expect(await gitless.refusal()).toMatch(/git.*(not found|not installed|PATH)/);
});
