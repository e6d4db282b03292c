import { expect, test } from 'bun:test';
import fs from 'node:fs';
import { createWorkspace, until } from '@helve/testkit';
import { coveringPaths } from '../src/tree/read-only.ts';
import { TICK_MS } from '../src/tree/stamp.ts';
import { createFixture } from './support.ts';

test('lists what is disposable and what is too large', async () => {
  const limits = { fileBytes: 100, folderEntries: 8, folderBytes: 500 };
  const files = { '.gitignore': 'dist\ncache\ndata\nlogs\n', 'build/tracked': 'x' };
  await using s = createFixture({ files, git: true, limits, disposable: ['*.iso'] });
  s.sh(`mkdir -p dist cache data/build logs loose node_modules; touch cache/CACHEDIR.TAG data/build/x loose/{1..9} build/{1..9}
    head -c 101 /dev/zero | tee big x.iso; head -c 90 /dev/zero | tee logs/{1..6}`);
  expect(await s.checkpoints.coverage()).toEqual({
    disposable: ['cache', 'dist', 'node_modules', 'x.iso'],
    unsaved: ['big', 'logs', 'loose'],
  });
  expect(s.exists('../store')).toBe(false);
});

test('data beyond its budget is unsaved, and takes no room from small files', async () => {
  await using s = createFixture({ files: { '.gitignore': '*.db\n' }, limits: { treeBytes: 400 } });
  s.sh('head -c 80 /dev/zero > a.db; head -c 90 /dev/zero > b.db; echo 1 > small.db');
  for (const _ of [1, 2]) {
    const recording = s.checkpoints.record();
    await recording.watchTree();
    expect(recording.unsavedPaths()).toEqual([s.path('b.db')]);
    s.sh('echo 2 >> small.db');
    await recording.finish();
  }
});

test('a new ignored file is saved although the budget is full, and the largest gives way', async () => {
  await using s = createFixture({ files: { '.gitignore': '*.db\n' }, limits: { treeBytes: 400 } });
  s.sh('head -c 100 /dev/zero > old.db');
  await s.command('head -c 30 /dev/zero > test.db');
  const recording = s.checkpoints.record();
  await recording.watchTree();
  expect(recording.unsavedPaths()).toEqual([s.path('old.db')]);
  await recording.finish();
});

test('many unsaved files are covered by their folder', () => {
  const crowd = Array.from({ length: 300 }, (_, index) => `/w/data/${index}`);
  expect(coveringPaths([...crowd, '/w/big']).sort()).toEqual(['/w/big', '/w/data']);
});

test.each([
  ['a marker', (s) => s.command('touch data/CACHEDIR.TAG'), 'data'],
  ['an ignore rule', (s) => s.command('echo dist >> .gitignore'), 'dist'],
  ['an edit of the ignore rules', (s) => s.edit('.gitignore', 'dist\n'), 'dist'],
])('%s does not make saved files disposable, even after a restart', async (_, change, folder) => {
  await using s = createFixture({ files: { '.gitignore': 'data\n', 'data/x': 'mine', 'dist/x': 'mine' } });
  await change(s);
  await s.checkpoints.close();
  await s.newAgent().command(`rm -r ${folder}`);
  await s.undo();
  expect(s.read(`${folder}/x`)).toBe('mine');
});

test('an added folder is saved, and is restored without the option', async () => {
  using added = createWorkspace({ files: { 'd/a': 'a', b: 'b' } });
  await using s = createFixture({ addedFolders: [added.dir] });
  await s.command(`rm -r ${added.dir}/d`);
  await s.edit(added.path('b'), 'new');
  s.settings.addedFolders = [];
  expect((await s.undo()).paths).toEqual(['b', 'd', 'd/a'].map((name) => added.path(name)));
  expect([added.read('d/a'), added.read('b')]).toEqual(['a', 'b']);
});

test('a database is left whole while one of its files has changed, and does not block the rest', async () => {
  await using s = createFixture({ files: { '.gitignore': 'dev.db*\n', 'dev.db': '1', 'dev.db-wal': '1', a: '1' } });
  await s.command('printf 2 | tee dev.db dev.db-wal a');
  s.write('dev.db-wal', '3');
  expect(await s.undo()).toMatchObject({ ok: true, paths: ['a'] });
  expect((await s.checkpoints.undo({ rest: true })).paths).toEqual(['dev.db', 'dev.db-wal']);
  await s.redo();
  expect([s.read('dev.db'), s.read('dev.db-wal')]).toEqual(['2', '3']);
});

test.skipIf(process.platform !== 'linux')('an ignored file that is open is left', async () => {
  await using s = createFixture({ files: { '.gitignore': '*.log\n', 'app.log': '1' } });
  await s.command('printf 2 > app.log');
  const descriptor = fs.openSync(s.path('app.log'), 'a');
  const { message } = await s.undo({ force: true });
  fs.closeSync(descriptor);
  expect(message).toContain('app.log (a running program has it open)');
  expect(s.read('app.log')).toBe('2');
});

test('reverses chmod 000', async () => {
  await using s = createFixture({ files: { a: 'a', 'd/b': 'b' } });
  const before = s.snapshot();
  await s.command('echo new | tee a d/b made; chmod 000 a d/b d made');
  expect((await s.undo()).ok).toBe(true);
  expect(s.snapshot()).toEqual(before);
});

test('a file that a command made from what it removed deep in an unsaved folder is kept', async () => {
  await using s = createFixture({ files: { '.gitignore': 'data\n' }, limits: { folderEntries: 5 } });
  s.sh('mkdir -p data/deep; for n in 1 2 3 4 5 6; do echo $n | tee data/$n data/deep/$n; done');
  const made = Date.now();
  await until(() => Date.now() > made + 2 * TICK_MS);
  await s.command('cat data/deep/2 > copy');
  await s.command('gzip -c data/deep/1 > 1.gz; rm data/deep/1');
  const { paths, message } = await s.undo();
  expect(paths).toEqual(['copy']);
  expect(message).toContain('1.gz (may be the only copy of data/deep');
});
