import { describe, expect, setDefaultTimeout } from 'bun:test';
import { rig, SLOW, linuxTest as test } from './support.ts';

setDefaultTimeout(SLOW);

const OK = { kind: 'exit', code: 0 };
const files = { 'a.txt': 'a\n' };
const TAMPER =
  'd=$(git rev-parse --git-common-dir); mkdir -p $d/hooks; echo x > $d/hooks/pre-push; echo "#x" >> $d/config';

function expectUntampered({ space }, folder = '.git') {
  expect(space.exists(`${folder}/hooks/pre-push`)).toBe(false);
  expect(space.read(`${folder}/config`)).not.toContain('#x');
}

test('hooks and config are read-only, after a later git init and a change of config too', async () => {
  await using r = rig({ files });
  await r.sh('true');
  for (const change of ['git init -q', 'git config a.b c', 'git config a.b d; git config a.b e', 'rm -r .git/hooks']) {
    r.space.sh(change);
    await r.sh(TAMPER);
    expectUntampered(r);
  }
  expect((await r.sh('git config a.b && git add . && git commit -qm one && git gc -q')).output).toBe('e\n');
  await r.host.close();
  expect(r.space.exists('.git/hooks')).toBe(false);
});

test('the git folder cannot be swapped or redirected', async () => {
  await using r = rig({ files: { ...files, '.githooks/pre-commit': 'true\n' }, git: true });
  r.space.sh('git config core.hooksPath .githooks; git config extensions.worktreeConfig true');
  const { notices } = await r.sh('mv .git old; echo x | tee .githooks/pre-commit .git/config.worktree .git/commondir');
  expect(notices.join()).toContain('commondir was removed');
  await r.host.close();
  expect(['old', '.git/commondir', '.git/config.worktree'].map(r.space.exists)).toEqual([false, false, false]);
  expect(r.space.git('status', '--short')).toBe('');
});

test("a submodule's hooks and config are read-only", async () => {
  await using r = rig({ files, git: true });
  r.space.sh('git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add "$PWD/../lib" deps/lib');
  await r.sh(`(cd deps/lib; ${TAMPER}); mv .git/modules/deps .git/modules/old`);
  expectUntampered(r, '.git/modules/deps/lib');
});

test.each([
  ['a linked worktree', 'git worktree add -q ../tree', '../tree'],
  ['a subfolder', 'mkdir sub', 'sub'],
])('git commits from %s', async (_, setUp, folder) => {
  await using r = rig({ files, git: true, at: (space) => space.sh(setUp) || space.path(folder) });
  expect((await r.sh(`${TAMPER}; touch b; git add b && git commit -qm two`)).ending).toEqual(OK);
  expect(r.space.git('-C', folder, 'log', '-1', '--format=%s')).toBe('two');
  expectUntampered(r);
});

test('a command gains no other repository by pointing .git at it', async () => {
  await using r = rig();
  r.space.sh('git init -q ../other');
  await r.sh('echo "gitdir: ../other/.git" > .git');
  await r.sh('touch ../other/.git/planted');
  expect(r.space.exists('../other/.git/planted')).toBe(false);
});

describe.each([
  ['a tracked file', 'key [1] "x".txt', 'key [1] "x".txt', true],
  ['a tracked folder', 'private', 'private/deep/plan.txt', true],
  ['an untracked file', 'conf/.env', 'conf/.env', false],
  ['an untracked folder', 'private', 'private/plan.txt', false],
])('hiding %s', (_, path, file, isTracked) => {
  test.each(['as committed', 'with changes of the user'])('%s shows git no change', async (state) => {
    await using r = rig({ files: { ...files, ...(isTracked && { [file]: 'private-value\n' }) }, git: true });
    const content = state === 'as committed' ? 'private-value\n' : 'private-value, changed\n';
    r.space.write(file, content);
    const before = r.space.git('status', '--short');
    const sh = (command, writable = true) => r.sh(command, { hidden: [r.space.path(path)], writable });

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
    expect(r.space.git('diff', '--name-status', 'HEAD~2', 'HEAD')).toBe('M\ta.txt');
    expect(r.space.git('status', '--short')).toBe(before);
    expect(r.space.read(file)).toBe(content);
    expect(r.space.read('.git/config')).not.toContain('helve');
  });
});

describe.each([
  ['tracked', true],
  ['untracked', false],
])('with %s hidden paths', (_, isTracked) => {
  const secrets = { 'conf/.env': 'private-value\n', 'conf/keys/a': 'private-value\n' };
  function setUp() {
    const r = rig({ files: { 'a.txt': 'a value\n', ...(isTracked && secrets) }, git: true });
    for (const [name, text] of Object.entries(secrets)) r.space.write(name, text);
    const hidden = ['conf/.env', 'conf/keys'].map((name) => r.space.path(name));
    return { ...r, sh: (command, more) => r.sh(command, { hidden, searched: [r.space.dir], ...more }) };
  }

  test.each([true, false])('a search succeeds (writable: %p)', async (writable) => {
    await using r = setUp();
    const result = await r.sh('grep -r value . --exclude-dir=.git && git status --short', { writable });
    expect(result).toEqual({ ending: OK, output: './a.txt:a value\n', notices: [] });
  });

  test('git stores neither a stand-in nor a deletion', async () => {
    await using r = setUp();
    await r.sh('git add -f .; git add --renormalize .; git mv conf moved; git rm -rq --cached .; git add -A');
    await r.sh('git commit -qam one');
    expect(r.space.git('rev-list', '--count', 'HEAD')).toBe('1');
    await r.sh('git add -f conf');
    expect(r.space.git('diff', '--cached', '--name-only')).toBe('');
  });

  test('a copy leaves them out, and says so', async () => {
    await using r = setUp();
    const { sandboxHint } = await r.sh('cp -r conf copy', { copied: [r.space.path('conf')] });
    expect(sandboxHint).toContain('hides');
    expect(['copy/.env', 'copy/keys/a'].map(r.space.exists)).toEqual([false, false]);
  });
});

test('a checkout that could not update a hidden file says so, though git reports success', async () => {
  await using r = rig({ files: { key: 'one\n' }, git: true });
  r.space.sh('git checkout -qb other; echo other > key; git commit -qam two; git checkout -q -');
  expect((await r.sh('git checkout other', { hidden: [r.space.path('key')] })).sandboxHint).toContain('or update it');
  expect(r.space.read('key')).toBe('one\n');
});

test('a hidden folder with very many tracked files is left alone by stash and commit', async () => {
  const many = Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`private/${n}`, 'x']));
  await using r = rig({ files: { ...files, ...many }, git: true });
  r.space.write('private/1', 'y');
  const command = 'echo 1 >> a.txt; git stash -q && git stash pop -q && git add -A && git commit -qam one';
  expect(await r.sh(command, { hidden: [r.space.path('private')] })).toMatchObject({ ending: OK, output: '' });
  expect(r.space.git('show', '--name-status', '--format=')).toBe('M\ta.txt');
  expect(r.space.git('diff', '--name-only')).toBe('private/1');
});
