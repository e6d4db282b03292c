import { expect, test } from 'bun:test';
import fs from 'node:fs';
import { createWorkspace, until } from '@helve/testkit';
import { TICK_MS } from '../src/tree/stamp.ts';
import { createFixture, isRoot, snapshot } from './support.ts';

const undone = async (s) => (await s.undo()).paths;

/** Changes the files after the turn. Undo leaves an ignored one, and reports any other as a conflict. */
async function notIgnored(s, files) {
  for (const file of files) s.write(file, 'changed since');
  const { message } = await s.undo();
  return message.startsWith('Nothing was changed') ? files.filter((file) => message.includes(`  ${file} (`)) : [];
}

test.each([true, false])('ignored files are saved, and disposable folders are not (git: %p)', async (git) => {
  await using s = createFixture({ files: { '.gitignore': '*.log\ndist/\n', a: 'a' }, git });
  s.sh('mkdir dist node_modules; echo old | tee edited.log run.log dist/out node_modules/dep');
  await s.edit('edited.log', 'new');
  await s.command('echo new | tee a run.log made.log dist/out node_modules/dep');
  expect(await undone(s)).toEqual(['a', 'edited.log', 'made.log', 'run.log']);
});

/** Waits until the clock has passed the current tick, because a newer file looks as if a command had created it. */
function waitForNextTick() {
  const deadline = Date.now() + 2 * TICK_MS;
  return until(() => Date.now() > deadline);
}

test('follows nested ignore files as git does', async () => {
  const files = { '.gitignore': 'build\n*.tmp\n', '[p]/.gitignore': '!build\n/top\ngen/\n!keep.tmp\n' };
  await using s = createFixture({ files, git: true });
  s.write('.git/info/exclude', 'private\n');
  await s.command(
    'mkdir -p build [p]/{build,gen,deep/gen}; touch private build/f "[p]"/{top,a.tmp,keep.tmp,build/f,gen/f,deep/{top,gen/f}}',
  );
  const visible = s.git('ls-files', '--others', '--exclude-standard').split('\n');
  const all = s.git('ls-files', '--others').split('\n');
  expect(await notIgnored(s, all)).toEqual(visible);
});

test("a linked worktree uses the main repository's info/exclude", async () => {
  using main = createWorkspace({ files: { a: 'a' }, git: true });
  await using s = createFixture();
  main.git('worktree', 'add', '-q', s.dir);
  main.write('.git/info/exclude', 'private\n');
  await s.command('touch private public');
  expect(await notIgnored(s, ['private', 'public'])).toEqual(['public']);
});

test('a folder with a tracked file is saved although it is ignored and called dist', async () => {
  await using s = createFixture({ files: { '.gitignore': 'dist/\n*.log\n' }, git: true });
  s.sh('mkdir dist; touch dist/{tracked,loose}');
  await s.command('true');
  s.git('add', '-f', 'dist/tracked');
  await s.command('echo new | tee dist/*');
  expect(await undone(s)).toEqual(['dist/loose', 'dist/tracked']);
});

test('a file that a command stops ignoring is not treated as new, and is covered afterwards', async () => {
  await using s = createFixture({ files: { '.gitignore': '.env\ndata/\n', '.env': 'key', 'data/x': 'x' } });
  await s.command('rm .gitignore');
  await s.command('echo new > data/x');
  expect(await undone(s)).toEqual(['.gitignore', 'data/x']);
  expect([s.read('.env'), s.read('data/x')]).toEqual(['key', 'x']);
});

test('in a saved folder that becomes disposable, only new files are disposable', async () => {
  await using s = createFixture({ files: { mine: 'mine' } });
  const before = s.snapshot();
  await s.command('mkdir dist; echo 1 > dist/out');
  await s.edit('.gitignore', 'dist/\nmine\n');
  await s.command('echo 2 > dist/out; rm mine');
  expect((await s.undo()).ok).toBe(true);
  expect(s.snapshot()).toEqual(before);

  await s.redo();
  s.turn();
  await s.command('echo 3 | tee dist/out dist/new other');
  expect(await undone(s)).toEqual(['dist/out', 'other']);
});

test('a disposable file that the turn edited is tracked through its commands', async () => {
  await using s = createFixture({ files: { '.gitignore': '*.local\ndist/\n', 'a.local': 'old' } });
  const before = s.snapshot();
  await s.edit('a.local', 'edited');
  await s.edit('dist/run.sh', 'true');
  await s.command('echo formatted > a.local; chmod +x dist/run.sh');
  const after = s.snapshot();
  await s.undo();
  expect(s.snapshot()).toEqual(before);
  await s.redo();
  expect(s.snapshot()).toEqual(after);

  s.turn();
  await s.edit('a.local', 'again');
  s.write('a.local', "the user's");
  await s.command('echo more >> a.local');
  expect((await s.undo()).ok).toBe(false);
});

test('a file that a command starts ignoring is still restored', async () => {
  await using s = createFixture({ files: { a: 'a', b: 'b' } });
  const before = s.snapshot();
  await s.command('printf "a\\nb\\n" > .gitignore; echo new > a');
  await s.command('true');
  await s.undo();
  expect(s.snapshot()).toEqual(before);
});

test('a file moved here from a place that is not saved is not removed', async () => {
  await using s = createFixture({ files: { '../outside': 'key', a: 'a' } });
  await waitForNextTick();
  await s.command('mv ../outside env.txt; mv a b; touch new');
  const { paths, message } = await s.undo();
  expect(paths).toEqual(['a', 'b', 'new']);
  expect(message).toContain('env.txt (moved here');
  expect(s.read('env.txt')).toBe('key');
});

test('covers the files of nested repositories, without changing .git or running a configured program', async () => {
  await using s = createFixture({
    files: { '.gitignore': '*.log\n', '.gitattributes': '* text=auto\n', a: 'a\n' },
    git: true,
  });
  s.sh('git init -q inner; printf "x\\r\\n" > inner/x.log; touch outer.log; git config core.fsmonitor "touch ../ran"');
  const before = s.snapshot();
  await s.command('rm a inner/x.log');
  await s.undo();
  expect(s.snapshot()).toEqual(before);
  expect(s.exists('../ran')).toBe(false);
});

test.each([
  ['*.log\n', ['a']],
  ['*\n', ['a', 'b.log']],
])('in a folder of a repository that ignores %j', async (rules, expected) => {
  await using s = createFixture();
  s.write('../.gitignore', rules);
  s.git('init', '-q', '..');
  await s.command('touch a b.log');
  expect(await notIgnored(s, ['a', 'b.log'])).toEqual(expected);
});

test('a file too large to keep gets a notice, and is replaced only by its saved original', async () => {
  await using s = createFixture({ files: { big: 'x'.repeat(200), grows: 'small' }, limits: { fileBytes: 100 } });
  expect(await s.command('true')).toEqual(['Undo does not cover big: too large to keep.']);
  expect(await s.command('true')).toEqual([]);
  expect(await s.command('cp big grows; cp big made; echo > big; mkfifo pipe; touch a')).toHaveLength(1);
  const { paths, message } = await s.undo({ force: true });
  expect(paths).toEqual(['a', 'grows', 'pipe']);
  for (const name of ['big', 'made']) expect(message).toContain(`${name} (too large to keep)`);
});

test.each([{ treeEntries: 2 }, { treeBytes: 2 }])(
  'a tree that exceeds %j is refused until it is smaller',
  async (limits) => {
    await using s = createFixture({
      files: { 'bulk/a': 'a', 'bulk/b': 'b', 'bulk/c': 'c' },
      limits: { ...limits, folderEntries: 2 },
    });
    for (const _ of [1, 2]) await expect(s.command('true')).rejects.toThrow('contains more than');
    expect(fs.readdirSync(s.stored('mirrors'))).toEqual([]);
    await s.edit('.gitignore', 'b*');
    await s.command('true');
    expect(await undone(s)).toEqual(['.gitignore']);
  },
);

test('a command that makes the tree exceed the limit can still be undone', async () => {
  await using s = createFixture({ files: { 'src/a': 'a' }, limits: { treeEntries: 10 } });
  await s.command('rm src/a; mkdir -p gen/{1..20}; touch gen/{1..20}/f');
  await s.undo();
  expect(s.read('src/a')).toBe('a');
});

test.skipIf(isRoot)('an unreadable path is never treated as absent', async () => {
  await using s = createFixture({ files: { 'closed/x': 'x', locked: 'locked', 'open/y': 'y' } });
  s.sh('chmod 0 closed locked');
  await s.command('chmod 700 closed locked; chmod 0 open');
  await s.undo();
  s.sh('chmod 700 closed');
  expect([s.read('closed/x'), s.read('locked'), s.read('open/y')]).toEqual(['x', 'locked', 'y']);
});

test('a store inside the workspace is not recorded, nor seen by git', async () => {
  await using s = createFixture({ files: { a: 'a' }, git: true, store: 'data/checkpoints' });
  await s.edit('b', 'b');
  await s.command('rm a');
  expect(await undone(s)).toEqual(['a', 'b']);
  expect(s.git('status', '--porcelain')).toBe('');
  expect(Object.keys(snapshot(s.stored('history')))).toHaveLength(4);
});

test('in a tree large enough for a second thread, no change is missed at either end', async () => {
  await using s = createFixture();
  // Hard links are much faster to create than files.
  s.sh(
    'mkdir 0; touch 0/{1..1000}; for n in {1..15}; do mkdir $n; ln 0/* $n; done; for n in {0..15}; do echo 0 > $n/own; done',
  );
  const expected = Array.from({ length: 16 }, (_, folder) => `${folder}/own`).sort();
  await waitForNextTick();
  for (const _ of [1, 2]) await s.command('true');
  await s.command('for n in {0..15}; do echo 1 > $n/own; done');
  expect(await undone(s)).toEqual(expected);
}, 120_000);
