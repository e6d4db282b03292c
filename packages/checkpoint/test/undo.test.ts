import { expect, test } from 'bun:test';
import fs from 'node:fs';
import { createFixture } from './support.ts';

const FILES = { a: 'a\r\n', b: 'b\n', 'd/x': 'x', 'd/e/y': 'y', bytes: Buffer.from([0, 255, 13, 10]) };
/** The file system of macOS refuses names that are not UTF-8. */
const ifAnyNameIsValid = (command) => (process.platform === 'darwin' ? [] : [command]);
const SETUP = [
  'ln -s a link; ln -s d folder-link; mkdir empty; chmod 750 b',
  ...ifAnyNameIsValid(String.raw`printf odd > $'caf\xe9'`),
].join('; ');

test.each([
  'rm a bytes',
  'rm -rf ./*',
  'mv a moved; mv d elsewhere',
  'mv a t; mv b a; mv t b',
  'perl -pi -e s/a/z/ a',
  'cp -p a ../times; printf "z\\r\\n" > a; touch -r ../times a',
  'chmod 4711 a; chmod 700 d',
  'chmod -R a-w d',
  'mkdir -p new/deep; rmdir empty',
  'mkdir new; touch new/f; chmod 555 new',
  'rm a; mkdir a; touch a/inner',
  'rm -r d; echo file > d',
  'rm -r d; ln -s empty d',
  'rm folder-link; mkdir folder-link; echo other > folder-link/x',
  'rm link; echo file > link; ln -sf nowhere b',
  'ln -f a b',
  'head -c 3000000 /dev/urandom > a',
  ...ifAnyNameIsValid(
    String.raw`rm $'caf\xe9'; mkdir $'\xff\n'; echo new > $'\xff\n/é'; ln -s $'\xfe' $'\xef\xbf\xbd'`,
  ),
  'touch __proto__ ... -- "a b" "back\\slash"',
])('undoes and redoes: %s', async (command) => {
  await using s = createFixture({ files: FILES });
  s.sh(SETUP);
  const before = s.snapshot();
  expect(await s.command(command)).toEqual([]);
  const after = s.snapshot();
  expect(await s.undo()).toMatchObject({ ok: true });
  expect(s.snapshot()).toEqual(before);
  expect(await s.redo()).toMatchObject({ ok: true });
  expect(s.snapshot()).toEqual(after);
});

test('undoes and redoes one turn at a time, skipping turns that changed nothing', async () => {
  await using s = createFixture({ files: { a: '0' } });
  for (const version of ['1', '2', '2']) {
    s.turn(`write ${version}`);
    await s.edit('a', version);
    await s.command('touch a scratch; rm scratch');
  }
  const seen = [];
  for (const step of [s.undo, s.undo, s.undo, s.redo, s.undo, s.redo, s.redo, s.redo]) {
    seen.push((await step()).ok && s.read('a'));
  }
  expect(seen).toEqual(['1', '0', false, '1', '0', '1', '2', false]);
});

test('after a new turn, a redo needs force', async () => {
  await using s = createFixture();
  await s.edit('first', '1');
  await s.undo();
  s.turn();
  await s.edit('second', '2');
  expect((await s.redo()).message).toContain('A new turn has run');
  expect((await s.redo({ force: true })).paths).toEqual(['first']);
});

test('a turn that is undone while it runs continues in a new entry', async () => {
  await using s = createFixture();
  await s.command('touch first');
  await s.undo();
  await s.command('touch second');
  expect((await s.undo()).paths).toEqual(['second']);
});

test('removes the folders that a file tool made, and ignores paths outside the workspace and in .git', async () => {
  await using s = createFixture({ git: true });
  for (const file of ['p/q/r', '../outside', '.git/description']) await s.edit(file, 'new');
  expect((await s.undo()).paths).toEqual(['p', 'p/q', 'p/q/r']);
  expect([s.read('../outside'), s.read('.git/description')]).toEqual(['new', 'new']);
});

test('preserves a hard link', async () => {
  await using s = createFixture({ files: { a: 'old' } });
  s.sh('ln a ../twin');
  await s.edit('a', 'a longer text');
  await s.undo();
  expect([s.read('../twin'), fs.statSync(s.path('a')).nlink]).toEqual(['old', 2]);
});

test('a file that was changed through two hard links is restored to its original content', async () => {
  await using s = createFixture({ files: { a: 'old' } });
  s.sh('ln a b');
  await s.edit('a', 'edited');
  await s.command('printf " more" >> b');
  await s.undo();
  expect([s.read('a'), s.read('b')]).toEqual(['old', 'old']);
  await s.redo();
  expect([s.read('a'), s.read('b')]).toEqual(['edited more', 'edited more']);
});

test('reports what it restored without terminal escapes', async () => {
  await using s = createFixture({ files: { a: 'a' } });
  s.turn('Tidy\nup');
  await s.command(String.raw`rm a; touch $'\e[2J'`);
  const { message } = await s.undo();
  expect(message).toBe('Undid "Tidy up":\n  removed  "\\u001b[2J"\n  restored a');
});

test('reports undos and redos by other processes', async () => {
  await using s = createFixture();
  s.turn('make a');
  await s.edit('a', 'a');
  await s.undo();
  await s.redo();
  expect(await s.checkpoints.restorationsSince(0)).toEqual([
    { kind: 'undo', label: 'make a', paths: ['a'] },
    { kind: 'redo', label: 'make a', paths: ['a'] },
  ]);
  expect(await s.checkpoints.restorationsSince(Date.now())).toEqual([]);
});

test("the diff is a patch of the last turn or a conversation, without the user's edits", async () => {
  await using s = createFixture({ files: { a: '1\n', gone: 'gone\n', run: 'run\n' }, git: true });
  s.turn('one', 'talk');
  await s.command('echo 2 > a; rm gone; chmod +x run');
  s.write('mine', 'typed\n');
  s.turn('two', 'talk');
  await s.edit('new', 'no newline');
  expect(await s.diff()).toBe(
    'diff --git a/new b/new\nnew file mode 100644\n--- /dev/null\n+++ b/new\n@@ -0,0 +1,1 @@\n+no newline\n\\ No newline at end of file\n',
  );
  s.write('../patch', await s.diff({ conversation: 'talk' }));
  expect(s.sh('git apply -R ../patch; git status --porcelain')).toBe('?? mine');
  expect(await s.diff({ conversation: 'other' })).toBe('');
});

test('the diff lists binary files, and omits undone turns', async () => {
  await using s = createFixture();
  await s.edit('blob', Buffer.of(0, 1));
  expect(await s.diff()).toContain('Binary files /dev/null and b/blob differ');
  await s.undo();
  expect(await s.diff()).toBe('');
});
