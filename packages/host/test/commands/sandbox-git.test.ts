import { describe, expect, setDefaultTimeout } from 'bun:test';
import { createTestHost, TEST_TIMEOUT_MS, linuxSandboxTest as test } from './support.ts';

setDefaultTimeout(TEST_TIMEOUT_MS);

const OK = { kind: 'exit', code: 0 };
const files = { 'a.txt': 'a\n' };
const TAMPER =
  'd=$(git rev-parse --git-common-dir); mkdir -p $d/hooks; echo x > $d/hooks/pre-push; echo "#x" >> $d/config';

function expectUntampered({ space }, folder = '.git') {
  expect(space.exists(`${folder}/hooks/pre-push`)).toBe(false);
  expect(space.read(`${folder}/config`)).not.toContain('#x');
}

test('hooks and config are read-only, also after a later git init or a change to the config', async () => {
  await using t = createTestHost({ files });
  await t.sh('true');
  for (const change of ['git init -q', 'git config a.b c', 'git config a.b d; git config a.b e', 'rm -r .git/hooks']) {
    t.space.sh(change);
    await t.sh(TAMPER);
    expectUntampered(t);
  }
  expect((await t.sh('git config a.b && git add . && git commit -qm one && git gc -q')).output).toBe('e\n');
  await t.host.close();
  expect(t.space.exists('.git/hooks')).toBe(false);
});

test('the git folder cannot be swapped or redirected', async () => {
  await using t = createTestHost({ files: { ...files, '.githooks/pre-commit': 'true\n' }, git: true });
  t.space.sh('git config core.hooksPath .githooks; git config extensions.worktreeConfig true');
  const { notices } = await t.sh('mv .git old; echo x | tee .githooks/pre-commit .git/config.worktree .git/commondir');
  expect(notices.join()).toContain('commondir was removed');
  await t.host.close();
  expect(['old', '.git/commondir', '.git/config.worktree'].map(t.space.exists)).toEqual([false, false, false]);
  expect(t.space.git('status', '--short')).toBe('');
});

test("a submodule's hooks and config are read-only", async () => {
  await using t = createTestHost({ files, git: true });
  t.space.sh('git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add "$PWD/../lib" deps/lib');
  await t.sh(`(cd deps/lib; ${TAMPER}); mv .git/modules/deps .git/modules/old`);
  expectUntampered(t, '.git/modules/deps/lib');
});

test.each([
  ['a linked worktree', 'git worktree add -q ../tree', '../tree'],
  ['a subfolder', 'mkdir sub', 'sub'],
])('git can commit from %s', async (_, setUp, folder) => {
  await using t = createTestHost({ files, git: true, at: (space) => space.sh(setUp) || space.path(folder) });
  expect((await t.sh(`${TAMPER}; touch b; git add b && git commit -qm two`)).ending).toEqual(OK);
  expect(t.space.git('-C', folder, 'log', '-1', '--format=%s')).toBe('two');
  expectUntampered(t);
});

test('pointing .git at another repository does not make that repository writable', async () => {
  await using t = createTestHost();
  t.space.sh('git init -q ../other');
  await t.sh('echo "gitdir: ../other/.git" > .git');
  await t.sh('touch ../other/.git/planted');
  expect(t.space.exists('../other/.git/planted')).toBe(false);
});

describe.each([
  ['a tracked file', 'key [1] "x".txt', 'key [1] "x".txt', true],
  ['a tracked folder', 'private', 'private/deep/plan.txt', true],
  ['an untracked file', 'conf/.env', 'conf/.env', false],
  ['an untracked folder', 'private', 'private/plan.txt', false],
])('hiding %s', (_, path, file, isTracked) => {
  test.each(['as committed', 'with uncommitted changes'])('%s, git sees no change', async (state) => {
    await using t = createTestHost({ files: { ...files, ...(isTracked && { [file]: 'private-value\n' }) }, git: true });
    const content = state === 'as committed' ? 'private-value\n' : 'private-value, changed\n';
    t.space.write(file, content);
    const before = t.space.git('status', '--short');
    const sh = (command, writable = true) => t.sh(command, { hidden: [t.space.path(path)], writable });

    expect((await sh('grep -r private-value . --exclude-dir=.git')).output).not.toContain('private-value');
    expect((await sh('git status --short; git diff', false)).output).toBe('');
    for (const command of [
      'echo 1 >> a.txt; git stash -qu && git stash pop -q',
      'git add -A && git commit -qm one',
      'echo 2 >> a.txt; env -i HOME=$HOME git commit -qam two',
      'git clean -qfd; git reset -q --hard',
    ]) {
      expect(await sh(command)).toMatchObject({ ending: OK, output: '' });
    }
    expect(t.space.git('diff', '--name-status', 'HEAD~2', 'HEAD')).toBe('M\ta.txt');
    expect(t.space.git('status', '--short')).toBe(before);
    expect(t.space.read(file)).toBe(content);
    expect(t.space.read('.git/config')).not.toContain('helve');
  });
});

describe.each([
  ['tracked', true],
  ['untracked', false],
])('with %s hidden paths', (_, isTracked) => {
  const secrets = { 'conf/.env': 'private-value\n', 'conf/keys/a': 'private-value\n' };
  function setUp() {
    const t = createTestHost({ files: { 'a.txt': 'a value\n', ...(isTracked && secrets) }, git: true });
    for (const [name, text] of Object.entries(secrets)) t.space.write(name, text);
    const hidden = ['conf/.env', 'conf/keys'].map((name) => t.space.path(name));
    return { ...t, sh: (command, more) => t.sh(command, { hidden, searched: [t.space.dir], ...more }) };
  }

  test.each([true, false])('a search succeeds (writable: %p)', async (writable) => {
    await using t = setUp();
    const result = await t.sh('grep -r value . --exclude-dir=.git && git status --short', { writable });
    expect(result).toEqual({ ending: OK, output: './a.txt:a value\n', notices: [] });
  });

  test('git stores neither a stand-in nor a deletion', async () => {
    await using t = setUp();
    await t.sh('git add -f .; git add --renormalize .; git mv conf moved; git rm -rq --cached .; git add -A');
    await t.sh('git commit -qam one');
    expect(t.space.git('rev-list', '--count', 'HEAD')).toBe('1');
    await t.sh('git add -f conf');
    expect(t.space.git('diff', '--cached', '--name-only')).toBe('');
  });

  test('a copy leaves them out, and gets a hint', async () => {
    await using t = setUp();
    const { sandboxHint } = await t.sh('cp -r conf copy', { copied: [t.space.path('conf')] });
    expect(sandboxHint).toContain('hides');
    expect(['copy/.env', 'copy/keys/a'].map(t.space.exists)).toEqual([false, false]);
  });
});

test('a checkout that could not update a hidden file gets a hint, although git reports success', async () => {
  await using t = createTestHost({ files: { key: 'one\n' }, git: true });
  t.space.sh('git checkout -qb other; echo other > key; git commit -qam two; git checkout -q -');
  expect((await t.sh('git checkout other', { hidden: [t.space.path('key')] })).sandboxHint).toContain('or update it');
  expect(t.space.read('key')).toBe('one\n');
});

test('a hidden folder with very many tracked files is not changed by stash and commit', async () => {
  const many = Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`private/${n}`, 'x']));
  await using t = createTestHost({ files: { ...files, ...many }, git: true });
  t.space.write('private/1', 'y');
  const command = 'echo 1 >> a.txt; git stash -q && git stash pop -q && git add -A && git commit -qam one';
  expect(await t.sh(command, { hidden: [t.space.path('private')] })).toMatchObject({ ending: OK, output: '' });
  expect(t.space.git('show', '--name-status', '--format=')).toBe('M\ta.txt');
  expect(t.space.git('diff', '--name-only')).toBe('private/1');
});
