import { expect, test } from 'bun:test';
import fs from 'node:fs';
import path from 'node:path';
import { createCheckpoints } from '../src/main.ts';
import { createFixture, isRoot, snapshot } from './support.ts';

/** Runs the code in a process of its own, after a shell prelude, with `checkpoints` and `sh` defined. */
function inProcess(s, code, prelude = '') {
  s.write(
    '../script.ts',
    `import { createCheckpoints } from ${JSON.stringify(path.resolve(import.meta.dir, '../src/main.ts'))};
     import { execSync as sh } from 'node:child_process';
     const checkpoints = createCheckpoints(${JSON.stringify(s.settings)});
     const call = checkpoints.record();
     const die = () => process.kill(process.pid, 'SIGKILL');
     ${code}`,
  );
  return s.sh(`${prelude} ${process.execPath} ../script.ts || true`);
}

test('nothing is created until something is watched', async () => {
  await using s = createFixture();
  s.turn();
  await s.checkpoints.record().finish();
  expect((await s.undo()).message).toMatch(/^There is nothing to undo in \/.+\.$/);
  expect([await s.diff(), await s.checkpoints.restorationsSince(0), s.exists('../store')]).toEqual(['', [], false]);
});

test('is private to the user', async () => {
  await using s = createFixture({ files: { a: 'a' } });
  await s.command('rm a');
  const modes = Object.entries(snapshot(s.settings.directory)).map(([, facts]) => facts.split(' ')[0]);
  expect(new Set(modes)).toEqual(new Set(['40700', '100600']));
});

test.each([
  ['a command', 'await call.watchTree()'],
  ['an edit', 'await call.watchPath(process.cwd() + "/a")'],
])('the state before %s survives kill -9, and a forced undo restores it', async (_, watch) => {
  await using s = createFixture({ files: { a: 'before' } });
  inProcess(s, `${watch}; sh('echo half > a'); die()`);
  expect((await s.undo()).message).toContain('a (changed during or after an interrupted call)');
  await s.undo({ force: true });
  expect(s.read('a')).toBe('before');
  await s.redo();
  expect(s.read('a')).toBe('half\n');
});

test("a killed turn's finished calls are undone without force, and later work is kept", async () => {
  await using s = createFixture({ files: { a: 'a', b: 'b' } });
  inProcess(s, "await call.watchTree(); sh('rm a'); await call.finish(); await call.watchTree(); sh('rm b'); die()");
  s.write('mine', 'typed afterwards');
  expect(await s.undo()).toMatchObject({ paths: ['a'], message: expect.stringContaining('interrupted') });
  expect((await s.undo()).ok).toBe(false);
  expect(s.read('mine')).toBe('typed afterwards');
});

test('the next process reuses the mirror, even if its last line is incomplete', async () => {
  await using s = createFixture({ files: { a: 'a', 'd/b': 'b', 'd/c': 'c' } });
  await s.command('rm a');
  await s.checkpoints.close();
  const mirror = s.stored('mirrors', fs.readdirSync(s.stored('mirrors'))[0]);
  s.sh(`perl -ni -e 'print unless m{d/c} .. eof' ${mirror}/nodes.jsonl; printf '["d/' >> ${mirror}/nodes.jsonl`);
  fs.appendFileSync(s.stored('history/1.jsonl'), '\n{"path":"torn');

  await s.newAgent().command('rm d/b');
  expect(fs.readdirSync(s.stored('mirrors'))).toHaveLength(1);
  expect([(await s.undo()).paths, (await s.undo()).paths]).toEqual([['d/b'], ['a']]);
});

test('works again after the store is removed, and reports a removal during a call', async () => {
  await using s = createFixture({ files: { a: 'a', b: 'b' } });
  expect(await s.command('rm -r a ../store')).toEqual([expect.stringContaining('could not be recorded')]);
  await s.command('rm b');
  expect((await s.undo()).paths).toEqual(['b']);
});

test('a damaged copy is never written to the workspace', async () => {
  await using s = createFixture({ files: { a: 'before' } });
  await s.edit('a', 'after');
  fs.writeFileSync(s.stored('history/1.pack'), 'garbage');
  expect(await s.undo()).toMatchObject({ ok: false, message: expect.stringContaining('damaged') });
  expect(s.read('a')).toBe('after');
});

test('an undo without disk space for its backup changes nothing', async () => {
  await using s = createFixture({ files: { a: 'a'.repeat(300_000), b: 'b' } });
  const before = s.snapshot();
  await s.command('echo new | tee a b');
  const after = s.snapshot();
  const said = inProcess(s, 'console.log((await checkpoints.undo()).message)', "trap '' XFSZ; ulimit -f 100;");
  expect(said).toContain('nothing was changed');
  expect(s.snapshot()).toEqual(after);
  await s.undo();
  expect(s.snapshot()).toEqual(before);
});

test('an undo that fails partway is finished by the next undo, and all of it can be redone', async () => {
  await using s = createFixture({ files: { a: 'a', 'd/x': 'x', z: 'z' } });
  const before = s.snapshot();
  await s.command('echo new > a; rm d/x z; mkdir z');
  s.write('a', 'the user');
  const after = s.snapshot();
  s.sh('mkdir d/.helve-undo-draft');
  expect(await s.undo({ force: true })).toMatchObject({ ok: false, paths: ['z', 'a'] });
  s.sh('rmdir d/.helve-undo-draft');
  expect((await s.undo()).ok).toBe(true);
  expect(s.snapshot()).toEqual(before);
  await s.redo();
  expect(s.snapshot()).toEqual(after);
});

test.skipIf(isRoot)('a store that cannot be written is reported', async () => {
  await using s = createFixture();
  s.sh('mkdir -m 500 ../store');
  await expect(s.command('true')).rejects.toThrow('EACCES');
});

test.each([{ historyEntries: 2 }, { historyBytes: 2500 }])('the oldest turns are pruned beyond %j', async (limits) => {
  await using s = createFixture({ limits });
  for (const name of ['a', 'b', 'c', 'd', 'e']) {
    s.turn();
    await s.edit(name, name.repeat(600));
  }
  while ((await s.undo()).ok);
  expect(fs.readdirSync(s.dir).sort()).toEqual(['a', 'b']);
});

test('the size of one turn is limited', async () => {
  await using s = createFixture({ limits: { historyBytes: 500 } });
  await s.edit('a', 'a'.repeat(600));
  await expect(s.edit('b', 'b')).rejects.toThrow('Start a new turn');
});

test.each([{ days: -1 }, { storeBytes: 1 }])(
  'other workspaces are deleted beyond %j, unless they are in use',
  async (limits) => {
    await using idle = createFixture();
    const { directory } = idle.settings;
    await using busy = createFixture({ store: directory });
    await using current = createFixture({ store: directory, limits });
    for (const s of [idle, busy]) await s.command('touch a');
    await idle.checkpoints.close();
    await current.edit('a', 'a');
    expect([(await idle.undo()).ok, (await busy.undo()).ok, (await current.undo()).ok]).toEqual([false, true, true]);
  },
);

test('a newer format is refused with its number, and not modified', async () => {
  await using s = createFixture();
  await s.edit('a', 'a');
  fs.writeFileSync(s.stored('format.json'), '{"version":3}');
  const stored = snapshot(s.stored());
  expect((await s.undo()).message).toContain('format 3');
  await expect(s.newAgent().command('true')).rejects.toThrow('format 3');
  expect(snapshot(s.stored())).toEqual(stored);
});

test.each([1, 2])('opens the sample of format %d', async (version) => {
  await using s = createFixture({ files: { 'notes.txt': 'second\n', 'kept.txt': 'kept\n' } });
  await s.edit('notes.txt', 'second\n');
  const folder = s.stored();
  fs.rmSync(folder, { recursive: true });
  fs.cpSync(path.join(import.meta.dir, `samples/format-${version}`), folder, { recursive: true });

  // The sample has one turn, its undo and its redo.
  const checkpoints = createCheckpoints(s.settings);
  await checkpoints.undo({ force: true });
  expect(s.sh('cat notes.txt docs/link; test -x docs/run.sh')).toBe('first\nfirst');
  await s.newAgent().command('rm kept.txt');
  expect((await checkpoints.undo()).paths).toEqual(['kept.txt']);

  // Once the sample's turn is back in effect, it can also be rewound.
  await checkpoints.redo({ author: { conversation: 'sample' }, force: true });
  expect(s.exists('docs/run.sh')).toBe(false);
  const lasting = createCheckpoints({ ...s.settings, limits: { days: Infinity } });
  expect((await lasting.rewind({ author: { conversation: 'sample' }, startedAt: 0 })).ok).toBe(true);
  expect(s.sh('cat notes.txt docs/link; test -x docs/run.sh')).toBe('first\nfirst');
});
