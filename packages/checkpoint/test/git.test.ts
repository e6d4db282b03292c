import { expect, test } from 'bun:test';
import fs from 'node:fs';
import { createFixture } from './support.ts';

const SETUP = `echo 1 > a; echo 1 > b; git add .; git commit -qm one; git branch -M main
  git switch -qc side; echo side > a; git commit -qam side; git switch -q main; echo 2 > a; git commit -qam two; git tag -am v1 v1`;
const REMOTE = 'git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main';
const STATE = `git status --branch; git for-each-ref; git stash list; git ls-files -s; git log --format=%H -g HEAD
  git fsck --no-dangling 2>&1; git diff`;

function repository(more = '', options = {}) {
  const s = createFixture({ git: true, ...options });
  s.sh(`${SETUP}\n${more}`);
  return { ...s, state: (folder = '.') => s.sh(`cd ${folder}; ${STATE}`) };
}

async function succeeds(restoration) {
  const result = await restoration;
  expect(result).toMatchObject({ ok: true });
  return result.message;
}

test.each([
  ['a commit', 'echo staged >> b; git add b', 'echo 3 > a; git commit -qm three a'],
  ['an amend of a pushed commit', REMOTE, 'git commit -q --amend -m other'],
  ['a new branch at a pushed commit', REMOTE, 'git switch -qc x/y'],
  ['a switch', '', 'git switch -q side'],
  ['a stash', 'echo 3 > a; git stash -q; echo 4 > a', 'git stash -q'],
  ['a stash pop', 'echo 3 > a; git stash -q', 'git stash pop -q'],
  ['dropping an older stash', 'echo 3 > a; git stash -q; echo 4 > a; git stash -q', 'git stash drop -q stash@{1}'],
  ['a merge', '', 'git merge -q -X ours side -m merge'],
  ['a stopped merge', '', 'git merge side || true'],
  ['a stopped rebase', '', 'git rebase side 2>&1 || true'],
  ['an aborted rebase', 'git rebase side 2>&1 || true', 'git rebase --abort'],
  ['a stopped cherry-pick', '', 'git cherry-pick side 2>&1 || true'],
  ['a reset to the remote', `${REMOTE}; echo 3 > a; git commit -qam three`, 'git reset -q --hard origin/main'],
  ['a branch that takes the place of a folder', 'git branch x/y', 'git branch -D x/y; git branch x'],
  ['a renamed branch', REMOTE, 'git branch -m other'],
  ['packed refs', 'git gc -q', 'git tag -d v1; git tag -am v2 v2; git branch new; git pack-refs --all'],
  ['a pruned branch', '', 'git branch -D side; git reflog expire --expire=now --all; git gc -q --prune=now'],
  ['staging in a version 4 index', 'git update-index --index-version 4', 'echo c > c; git add -N c'],
])('undoes and redoes %s', async (_, setup, script) => {
  await using s = repository(setup);
  const before = s.state();
  await s.command(script);
  const after = s.state();
  for (const [restore, state] of [
    [s.undo, before],
    [s.redo, after],
    [s.undo, before],
  ]) {
    await succeeds(restore());
    expect(s.state()).toBe(state);
  }
});

const inPlace = (files) => `chmod -R u+w .git; for f in ${files}; do echo junk > $f; done`;
const MANY_OBJECTS = 'mkdir m; for n in {1..450}; do echo $n > m/$n; done; git add m; git commit -qm many';

test.each([
  ['removed packs', 'git gc -q', 'rm -f .git/objects/pack/*'],
  ['a pack written in place', 'git gc -q', inPlace('.git/objects/pack/*.pack')],
  ['loose objects written in place', '', inPlace('.git/objects/??/*')],
  [
    'one of many loose objects written in place',
    MANY_OBJECTS,
    `sleep 0.03; echo 3 > a; f=.git/objects/$(git rev-parse HEAD | sed 's,..,&/,'); chmod u+w $f; : > $f`,
  ],
  ['a new object that is corrupt', '', `echo 3 > a; git commit -qam three; ${inPlace('.git/objects/??/*')}`],
  ['a corrupt config after a commit', '', 'echo 3 > a; git commit -qam three; echo [ >> .git/config'],
  ['a git folder that cannot be entered', '', 'chmod 000 .git'],
  ['files that cannot be read', 'git gc -q', 'find .git -type f -exec chmod 000 {} +'],
  ['a corrupt index', '', 'perl -pi -e s/a/bb/ .git/index'],
  ['corrupt packed refs', `${REMOTE}; git gc -q`, inPlace('.git/packed-refs')],
  ['every file emptied', REMOTE, 'chmod -R u+w .; find . -type f -exec perl -e "truncate \\$_, 0 for @ARGV" {} +'],
  ['a removed git folder', `${REMOTE}; git gc -q; echo 3 > a; git stash -q`, 'rm -rf .git'],
  [
    'a repository made again',
    REMOTE,
    'rm -rf .git; git init -q; git add .; git -c user.name=A -c user.email=a@example.com commit -qm new',
  ],
])('repairs %s', async (_, setup, script) => {
  await using s = repository(setup);
  const before = s.state();
  await s.command(script);
  await succeeds(s.undo());
  expect(s.state()).toBe(before);
});

test('a repair is neither redone nor taken for damage later', async () => {
  await using s = repository();
  const before = s.state();
  await s.command(inPlace('.git/objects/??/*'));
  await succeeds(s.undo());
  await s.redo();
  s.turn();
  await s.command('touch c');
  await succeeds(s.undo());
  expect(s.state()).toBe(before);
});

test('links a pack that is too large to copy', async () => {
  await using s = repository('git gc -q', { limits: { fileBytes: 200 } });
  const before = s.state();
  await s.command('touch .git/objects/pack/*');
  s.turn();
  await s.command('rm -f .git/objects/pack/*');
  await succeeds(s.undo());
  expect(s.state()).toBe(before);
});

test('brings back a nested repository and a submodule', async () => {
  await using s =
    repository(`git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib vendor/lib
    git commit -qm lib; git clone -q . deep/inner; echo mine > vendor/lib/a`);
  const states = () => ['.', 'vendor/lib', 'deep/inner'].map(s.state);
  const before = states();
  await s.command('rm -rf deep vendor .git/modules');
  await succeeds(s.undo());
  expect(states()).toEqual(before);
});

test('does not follow a link that has replaced the folder of a repository', async () => {
  await using s = repository('git clone -q . inner');
  const before = s.state('inner');
  await s.command('mv inner ../moved; ln -s ../moved inner; git -C inner commit -q --allow-empty -m moved');
  await succeeds(s.undo());
  expect([s.state('inner'), s.git('-C', '../moved', 'log', '-1', '--format=%s')]).toEqual([before, 'moved']);
});

test('keeps a repository that the turn created', async () => {
  await using s = repository();
  await s.command('git clone -q . inner');
  expect(await succeeds(s.undo())).toContain('inner/.git (a repository is never removed)');
  expect(s.git('-C', 'inner', 'log', '-1', '--format=%s')).toBe('two');
});

test('git status is no change, and does not block an undo', async () => {
  await using s = repository();
  s.turn('commit');
  await s.command('echo 3 > a; git commit -qam three');
  s.turn('status');
  await s.command('touch -t 200101010000 a b; git status; git pack-refs --all');
  s.sh('touch -t 200201010000 b; git status');
  expect(await succeeds(s.undo())).toMatch(
    /^Undid "commit".*restored \.git\/refs\/heads\/main to \w{7} \(was \w{7}\)/s,
  );
  expect(s.git('log', '-1', '--format=%s')).toBe('two');
});

test.each([
  ['pushed by the turn', '; git push -q', '', 'pushed to origin/main'],
  ['pushed later', '', 'git push -q origin HEAD:other', 'pushed to origin/other'],
  ['built on', '', 'echo 2 > b; git commit -qam later', 'someone else has moved main'],
  ['on another branch', '', 'git branch mine', 'mine is built on'],
])('never takes back a commit that is %s', async (_, more, later, reason) => {
  await using s = repository(REMOTE);
  await s.command(`echo 3 > a; git commit -qam three${more}`);
  s.sh(later);
  const [state, refs] = [s.state(), s.git('for-each-ref')];
  expect(await s.undo()).toMatchObject({ ok: false, message: expect.stringContaining(reason) });
  expect(s.state()).toBe(state);
  expect(await succeeds(s.undo({ force: true }))).toContain(reason);
  expect([s.git('for-each-ref'), s.read('a'), s.git('diff', '--cached')]).toEqual([refs, '2\n', '']);
});

test('undoes a pull, and leaves the remote-tracking ref', async () => {
  await using s = repository(
    `${REMOTE}; git push -qf origin side:main; git reset -q --hard main~; git update-ref refs/remotes/origin/main HEAD`,
  );
  await s.command('git pull -q --ff-only');
  await succeeds(s.undo());
  expect(s.sh('git log -1 --format=%s main; git log -1 --format=%s origin/main')).toMatch(/^one\nside/);
});

test.each([
  ['staging', 'echo 3 > a; echo new > c; git add a c'],
  ['a commit', 'git mv a c; git commit -qm moved'],
])('undoing %s keeps what the user has staged since in other files', async (_, command) => {
  await using s = repository();
  await s.command(command);
  s.sh('echo mine > b; mkdir d; echo mine > d/é; git add b; git add -N d');
  const state = s.state();
  await succeeds(s.undo());
  expect(s.sh('git -c core.quotePath=false status --porcelain; git fsck --no-dangling; git log -1 --format=%s')).toBe(
    'M  b\n A d/é\ntwo',
  );
  await succeeds(s.redo());
  expect(s.state()).toBe(state);
});

test('staging the same file since is a conflict, and redo brings it back', async () => {
  await using s = repository();
  await s.command('echo 3 > a; git add a');
  s.sh('echo mine > a; git add a');
  const state = s.state();
  expect((await s.undo()).message).toContain('.git/index (changed since)');
  await succeeds(s.undo({ force: true }));
  await succeeds(s.redo());
  expect(s.state()).toBe(state);
});

test('changes nothing while git holds a lock', async () => {
  await using s = repository();
  await s.command('echo 3 > a; git commit -qam three');
  s.write('.git/index.lock', '');
  expect(await s.undo()).toMatchObject({ ok: false, message: expect.stringContaining('index.lock') });
  expect(s.read('a')).toBe('3\n');
  fs.rmSync(s.path('.git/index.lock'));
  await succeeds(s.undo());
});

test('in a linked worktree, leaves what belongs to the main one', async () => {
  await using main = repository();
  await using s = createFixture();
  main.git('worktree', 'add', '-q', s.dir, 'side');
  await s.command(() => {
    s.sh('echo 3 > a; git commit -qam three');
    main.sh('echo 2 > b; git commit -qam elsewhere');
  });
  expect(await succeeds(s.undo())).toContain('refs/heads/main (checked out in another worktree)');
  expect([s.git('log', '-1', '--format=%s'), s.git('status', '-s')]).toEqual(['side', '']);
  expect([main.git('log', '-1', '--format=%s'), main.git('status', '-s')]).toEqual(['elsewhere', '']);
});

test('covers a repository above the workspace', async () => {
  await using outer = repository('mkdir sub; echo 1 > sub/c; git add sub');
  await using s = createFixture({ workspace: outer.path('sub') });
  const before = outer.state();
  await s.command(() => outer.sh('echo 2 > sub/c; git commit -qam three'));
  await succeeds(s.undo());
  expect(outer.state()).toBe(before);
});

test('does not move a ref to a commit that has been pruned since', async () => {
  await using s = repository();
  await s.command('git branch -qD side');
  s.sh('git reflog expire --expire=now --all; git gc -q --prune=now');
  expect(await s.undo()).toMatchObject({ ok: false, message: expect.stringContaining('cannot find a commit') });
});

test('covers a repository in an added folder, and reports an undo that changed no file', async () => {
  await using added = repository();
  await using s = createFixture({ addedFolders: [added.dir] });
  const before = added.state();
  await s.command(() => added.sh('git switch -qc new'));
  await succeeds(s.undo());
  expect(added.state()).toBe(before);
  const [{ paths }] = await s.checkpoints.restorationsSince(0);
  expect(paths).toContainEqual(expect.stringContaining('.git/HEAD'));
});

test('after a call that never ended, repairs damage and leaves the refs', async () => {
  await using s = repository('git gc -q');
  await s.checkpoints.record().watchTree();
  s.sh('git branch new; rm -f .git/objects/pack/*');
  await s.checkpoints.close();
  await succeeds(s.undo());
  expect(s.git('log', '-1', '--format=%s', 'new')).toBe('two');
});
