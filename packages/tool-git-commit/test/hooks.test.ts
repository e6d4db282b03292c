import { expect, setDefaultTimeout, test } from 'bun:test';
import { until } from '@helve/testkit';
import { sandboxed, TOKEN } from './support.ts';

setDefaultTimeout(60_000);

const abortOn = (marker) => {
  const controller = new AbortController();
  return { signal: controller.signal, onProgress: ({ output }) => output?.includes(marker) && controller.abort() };
};

test.each([[['a.txt']], [undefined]])(
  'a hook that stages and then fails changes nothing (files: %j)',
  async (files) => {
    await using repo = sandboxed();
    repo.sh('echo x > a.txt; git add a.txt; echo y > b.txt; echo n > new.txt');
    repo.hook('pre-commit', 'git add -A; echo "lint: 3 problems" >&2; exit 1');
    const index = repo.bytes('.git/index');
    expect(await repo.refusal({ files })).toContain('lint: 3 problems');
    expect(repo.bytes('.git/index')).toEqual(index);
  },
);

test.each([[['a.txt']], [undefined]])('a hook that reformats leaves a clean tree (files: %j)', async (files) => {
  await using repo = sandboxed();
  repo.sh('echo messy > a.txt; git add a.txt');
  repo.hook(
    'pre-commit',
    'for f in $(git diff --cached --name-only); do echo tidy > $f; git add $f; done; echo formatted',
  );
  const { text, data } = await repo.commit({ files });
  expect(repo.git('show', 'HEAD:a.txt')).toBe('tidy');
  expect(repo.status()).toEqual([]);
  expect(data.hookChanges).toMatchObject([{ path: 'a.txt' }]);
  expect(text).toContain('Hooks changed what was committed:\n  modified a.txt');
  expect(text).toContain('formatted');
});

test("what a hook adds is reported, and the user's staged version survives it", async () => {
  await using repo = sandboxed();
  repo.sh(`echo x > a.txt; echo staged > b.txt; git add b.txt; echo unstaged > b.txt; echo ${TOKEN} > key.txt`);
  repo.hook('pre-commit', 'git add -A; cat key.txt');
  repo.hook('commit-msg', 'echo "Refs: 12" >> "$1"');
  const result = await repo.commit({ files: ['a.txt'] });
  expect(result.text).toMatch(/not approved.*\n {2}modified b.txt.*\n {2}added key.txt/);
  expect(result.text).toMatch(/may be secret.*\n {2}key.txt:1/);
  expect(result.text).toContain('A hook changed the message.');
  expect(JSON.stringify(result)).not.toContain(TOKEN);
  expect(repo.git('show', ':b.txt')).toBe('staged');
  expect(repo.status()).toEqual(['MM b.txt']);
});

test('hook output is streamed, and an abort during a hook commits nothing', async () => {
  await using repo = sandboxed();
  repo.write('a.txt', 'x\n');
  repo.hook('pre-commit', 'echo running; sleep 60');
  expect(await repo.refusal({ files: ['a.txt'] }, abortOn('running'))).toContain('interrupted');
  repo.hook('pre-commit', 'true');
  await repo.commit({ files: ['a.txt'] });
});

test('a stash left by a stopped hook is reported', async () => {
  await using repo = sandboxed();
  repo.sh('echo x > a.txt; echo unstaged > b.txt');
  repo.hook('pre-commit', 'git stash -q --keep-index; echo running; sleep 60; git stash pop');
  const { text } = await repo.run({ files: ['a.txt'] }, abortOn('running'));
  expect(text).toContain(`left the stash ${repo.git('rev-parse', '--short', 'stash')}`);
  expect(repo.git('show', 'stash:b.txt')).toBe('unstaged');
});

test('an abort after the commit was made still reports it and updates the index', async () => {
  await using repo = sandboxed();
  repo.write('a.txt', 'x\n');
  repo.hook('post-commit', 'echo running; sleep 60');
  expect((await repo.commit({ files: ['a.txt'] }, abortOn('running'))).text).toContain('stopped after it made');
  expect(repo.status()).toEqual([]);
});

test('a hook that never ends is stopped', async () => {
  await using repo = sandboxed({ settings: { timeoutMs: 300 } });
  repo.hook('pre-commit', 'sleep 60');
  expect(await repo.refusal({ amend: true })).toContain('gitCommit.timeoutMs');
});

test("another process's commit during a hook is not mistaken for this one", async () => {
  await using repo = sandboxed();
  repo.write('a.txt', 'x\n');
  repo.hook('pre-commit', 'git update-ref HEAD $(echo Theirs | git commit-tree -p HEAD HEAD^{tree})');
  expect((await repo.run({ files: ['a.txt'] })).text).toContain('Something else moved HEAD');
  expect(repo.git('log', '-1', '--format=%s')).toBe('Theirs');
  expect(repo.status()).toEqual([' M a.txt']);
});

test('a lock that is taken briefly after the commit is waited for', async () => {
  await using repo = sandboxed();
  repo.write('a.txt', 'x\n');
  repo.hook('reference-transaction', 'test $1 != committed || touch .git/index.lock');
  const trace = repo.traceGit();
  const committing = repo.commit({ files: ['a.txt'] });
  await until(() => trace().includes("index.lock': File exists"));
  repo.sh('rm .git/index.lock');
  await committing;
  expect(repo.status()).toEqual([]);
});

test('a lock that appears after the commit is reported with the commit, and left alone', async () => {
  await using repo = sandboxed();
  repo.write('a.txt', 'x\n');
  repo.hook('reference-transaction', 'test $1 != committed || touch .git/index.lock');
  expect((await repo.commit({ files: ['a.txt'] })).text).toContain('the index could not be updated');
  expect(repo.exists('.git/index.lock')).toBe(true);
});

test('garbage collection does not run on the private index, where it would prune staged work', async () => {
  await using repo = sandboxed();
  repo.sh('git config gc.autoPackLimit 1; git config gc.autoDetach false; git config gc.pruneExpire now');
  repo.sh("git repack -q; git commit -q --allow-empty -m 'Pack again'; git repack -q");
  repo.sh('echo x > a.txt; echo precious > b.txt; git add b.txt; rm b.txt');
  await repo.commit({ files: ['a.txt'] });
  expect(repo.git('show', ':b.txt')).toBe('precious');
});

test("the user's index matches the commit before a post-commit hook runs", async () => {
  await using repo = sandboxed();
  repo.hook('pre-commit', 'echo formatted > a.txt; git add a.txt; git rev-parse --git-path hooks > .git/hooks-seen');
  repo.hook('post-commit', 'env -u GIT_INDEX_FILE git diff --cached --name-only > .git/staged');
  repo.sh('echo new > a.txt; echo new > c.txt; echo mine > b.txt; git add b.txt');
  await repo.commit({ files: ['a.txt', 'c.txt'] });
  expect(repo.read('.git/staged')).toBe('b.txt\n');
  expect(repo.read('.git/hooks-seen')).toBe('.git/hooks\n');
  repo.hook('pre-commit', 'exit 1');
  await repo.refusal({ files: ['b.txt'] });
});

test("an amend after a failed commit needs approval, unless HEAD is this tool's commit", async () => {
  await using repo = sandboxed();
  repo.hook('pre-commit', '! grep -q draft a.txt');
  const failThenFix = async (content) => {
    repo.write('a.txt', 'draft\n');
    await repo.refusal({ files: ['a.txt'] });
    repo.write('a.txt', content);
  };
  await failThenFix('one\n');
  expect(await repo.refusal({ files: ['a.txt'], amend: true })).toContain('GitCommit(amendAfterFailure)');
  await repo.commit({ files: ['a.txt'] });
  await failThenFix('two\n');
  await repo.commit({ files: ['a.txt'], amend: true });
});
