import { expect, test } from 'bun:test';
import fs from 'node:fs';
import { until } from '@helve/testkit';
import { createCheckpoints } from '../src/main.ts';
import { createNameTest } from '../src/tree/naming.ts';
import { createFixture } from './support.ts';

const LINES = Array.from({ length: 30 }, (_, index) => `line ${index + 1}.\n`).join('');
const author = { conversation: 'one' };

/** A time after everything that has been recorded so far. */
async function nextMillisecond() {
  const now = Date.now();
  await until(() => Date.now() > now);
  return now + 1;
}

function setUp(options = {}) {
  const s = createFixture({ files: { a: LINES, 'sub/b': 'b\n' }, ...options });
  const turn = (id, conversation = 'one', ancestors = undefined) =>
    s.checkpoints.beginTurn({ label: id, id, conversation, ancestors });
  turn('t1');
  return {
    ...s,
    turn,
    agent: (from, to) => s.edit('a', s.read('a').replace(from, to)),
    user: (from, to) => s.write('a', s.read('a').replace(from, to)),
    async own(base = LINES, file = 'a') {
      const own = await s.checkpoints.record().ownContent(s.path(file), base === null ? undefined : Buffer.from(base));
      return own.content ? { ...own, content: Buffer.from(own.content).toString() } : own;
    },
  };
}

/** Starts a command, and returns the function that ends it. */
async function start(checkpoints, command) {
  const recording = checkpoints.record();
  await recording.watchTree(command);
  return () => recording.finish();
}

test('undo goes round adjacent lines and a new mode, and keeps every byte', async () => {
  await using s = setUp();
  const write = (text) => Buffer.from(text, 'latin1');
  s.write('a', write('\xe9\r\ntwo\r\nthree'));
  await s.edit('a', write('\xe9\r\nTWO\r\nthree'));
  s.write('a', write('\xff\r\nTWO\r\nuser\r\nthree'));
  s.sh('chmod 700 a');
  expect((await s.undo()).ok).toBe(true);
  expect(s.snapshot()['/a']).toBe('100700 \xff\r\ntwo\r\nuser\r\nthree');
  await s.redo();
  expect(s.snapshot()['/a']).toBe('100700 \xff\r\nTWO\r\nuser\r\nthree');
});

test.each([
  ['the same line', 'a\nb\n', 'a\nB\n', 'a\nB!\n'],
  ['an insertion where lines were removed', 'a\nb\nc\n', 'a\nc\n', 'a\nuser\nc\n'],
  ['a line after one that had no ending', 'a', 'b\n', 'b\nuser\n'],
  ['a binary file', '\0\na\nb\nc\n', '\0\nA\nb\nc\n', '\0\nA\nb\nC\n'],
])('%s is a conflict', async (_, original, agent, user) => {
  await using s = setUp({ files: { a: original } });
  await s.edit('a', agent);
  s.write('a', user);
  expect((await s.undo()).ok).toBe(false);
  expect(s.read('a')).toBe(user);
});

test('a dry run changes nothing, and lists the files that the command did not name', async () => {
  await using s = setUp();
  const end = await start(s.checkpoints, 'format sub *.md');
  s.sh('echo user >> a; echo B > sub/b; echo new > x.md');
  await end();
  const before = s.snapshot();
  expect(await s.undo({ dryRun: true })).toMatchObject({ ok: true, paths: ['a', 'sub/b', 'x.md'], unnamed: ['a'] });
  await s.undo();
  await s.redo();
  expect((await s.undo({ dryRun: true })).unnamed).toEqual(['a']);
  expect((await s.undo({ keep: ['typo'] })).message).toContain('typo is not among the paths');
  expect(s.snapshot()).toEqual(before);
  expect((await s.undo({ keep: ['a', 'sub'] })).paths).toEqual(['x.md']);
  expect((await s.undo({ rest: true })).paths).toEqual([]);
  expect(s.read('a')).toBe(`${LINES}user\n`);
});

test.each(['.', 'sub'])('an agent that was started in "%s" is told apart', async (folder) => {
  await using s = setUp({ git: true });
  s.sh('git add .; git commit -q --allow-empty -m first');
  const other = createCheckpoints({ ...s.settings, workspace: fs.realpathSync(s.path(folder)) });
  other.beginTurn({ label: 'other', conversation: 'two' });
  const end = await start(s.checkpoints, 'npm test');

  const edit = other.record();
  await edit.watchPath(s.path('sub/b'));
  s.write('sub/b', 'other\n');
  await edit.finish();
  const endOther = await start(other, 'generate; git tag v1');
  s.sh('echo shared > sub/c; git tag v1');
  await endOther();
  s.user('line 1.', 'mine');
  await end();

  expect((await s.own(null, 'sub/c')).kind).toBe('uncertain');
  expect((await s.undo({ author })).paths).toEqual(['a']);
  expect(s.sh('cat sub/b sub/c; git tag')).toBe('other\nshared\nv1');
  await other.undo({ author: { conversation: 'two' } });
  expect(s.sh('cat sub/b sub/c; git tag')).toBe('b\nshared');
  await other.close();
});

test('own content leaves out what was committed, undone or discarded', async () => {
  await using s = setUp();
  s.user('line 2.', 'user');
  await s.agent('line 10.', 'first');
  await s.agent('first', 'second');
  const head = (await s.own()).content;
  expect(head).toBe(LINES.replace('line 10.', 'second'));
  expect(await s.own(head)).toMatchObject({ hasOwn: false, hasOthers: true, otherLines: [{ start: 2, count: 1 }] });

  s.user('second', 'second, by the user');
  await s.agent('line 20.', 'kept');
  await s.agent('line 25.', 'discarded');
  s.user('discarded', 'line 25.');
  s.turn('t2');
  await s.agent('line 28.', 'undone');
  await s.undo();
  s.user('line 28.', 'undone');
  expect((await s.own(head)).content).toBe(head.replace('line 20.', 'kept'));
});

test.each([
  ['user', 'agent'],
  ['agent', 'user'],
])("own content says where the %s's line was changed by the %s", async (first, second) => {
  await using s = setUp();
  await s[first]('line 5.', 'draft');
  await s[second]('draft', 'final');
  expect(await s.own()).toMatchObject({ kind: 'inseparable', lines: [{ start: 5, count: 1 }] });
});

test("stashing the user's lines and bringing them back does not make them the agent's", async () => {
  await using s = setUp({ git: true });
  s.sh('git add .; git commit -q --allow-empty -m first');
  s.user('line 2.', 'user');
  await s.agent('line 10.', 'agent');
  await s.command('git stash -q');
  await s.command('git stash pop -q');
  expect(await s.own()).toMatchObject({ content: LINES.replace('line 10.', 'agent'), hasOthers: true });
});

test('own content of a new file and of a removed one', async () => {
  await using s = setUp();
  await s.edit('new', 'one\ntwo\n');
  s.write('new', 'one\nuser\ntwo\n');
  expect(await s.own(null, 'new')).toMatchObject({ content: 'one\ntwo\n', hasOwn: true, hasOthers: true });
  await s.command('rm a; touch empty');
  expect(await s.own()).toMatchObject({ content: undefined, hasOwn: true, hasOthers: false });
  expect(await s.own(null, 'empty')).toMatchObject({ hasOwn: true, hasOthers: false });
  s.sh('rm sub/b');
  expect(await s.own('b\n', 'sub/b')).toMatchObject({ content: 'b\n', hasOwn: false, hasOthers: true });
});

test('a reverted hunk leaves the review, is reported, and can be redone', async () => {
  await using s = setUp();
  await s.agent('line 2.', 'two');
  s.user('line 12.', 'user');
  s.turn('t2');
  await s.agent('line 25.', 'twenty\nfive');
  const [file, ...others] = await s.checkpoints.changes({ author });
  const diff = await file.diff();
  expect([file.path, others, diff.added, diff.removed]).toEqual(['a', [], 3, 2]);
  expect(diff.hunks[0]).toEqual({
    ...{ oldStart: 1, oldLines: 5, newStart: 1, newLines: 5 },
    lines: [' line 1.', '-line 2.', '+two', ' line 3.', ' line 4.', ' line 5.'],
  });
  expect((await s.diff(author)).match(/^diff|user/gm)).toEqual(['diff']);

  s.user('line 1.', 'typed\nmeanwhile');
  const latest = s.read('a');
  expect((await diff.revert({ hunk: 1 })).ok).toBe(true);
  expect(s.read('a')).toBe(latest.replace('twenty\nfive', 'line 25.'));
  expect((await file.diff()).hunks).toHaveLength(1);
  const [last] = await s.checkpoints.changes({ author, lastTurn: true });
  expect((await last.diff()).status).toBe('unchanged');
  expect((await s.own()).content).toBe(LINES.replace('line 2.', 'two'));
  expect(await s.checkpoints.restorationsSince(0)).toMatchObject([{ kind: 'undo', paths: ['a'], isPartial: true }]);
  await s.redo({ author });
  expect(s.read('a')).toBe(latest);
});

test('a rewind takes files and commits, all or nothing, and the abandoned attempt can come back', async () => {
  await using s = setUp({ git: true });
  s.sh('git add .; git commit -q --allow-empty -m first');
  await s.agent('line 1.', 'one');
  const second = await nextMillisecond();
  s.turn('t2');
  await s.command('echo B > sub/b; git commit -qm second sub/b');
  const third = await nextMillisecond();
  s.turn('t3');
  await s.agent('line 9.', 'nine');
  const state = () => s.sh('cat a sub/b; git log --format=%s; git status --porcelain');
  const rewind = () => s.checkpoints.rewind({ author, startedAt: second });
  const abandoned = state();

  s.write('sub/b', 'user\n');
  expect((await rewind()).ok).toBe(false);
  s.write('sub/b', 'B\n');
  expect(state()).toBe(abandoned);
  expect((await rewind()).paths).toEqual(['a', 'sub/b']);
  expect(s.sh('git log -1 --format=%s')).toBe('first');

  const ancestors = [{ conversation: 'one', before: second }];
  s.turn('t5', 'fork', ancestors);
  expect((await s.own()).content).toBe(LINES.replace('line 1.', 'one'));
  expect((await s.redo({ author: { conversation: 'fork', ancestors } })).ok).toBe(false);
  expect((await s.redo({ author, dryRun: true })).isRewind).toBe(true);
  await s.redo({ author });
  expect(state()).toBe(abandoned);
  expect((await s.checkpoints.rewind({ author, startedAt: third })).paths).toEqual(['a']);
  expect((await s.undo({ author })).paths).toEqual(['sub/b']);
});

test('a rewind says when its turns have been deleted', async () => {
  await using s = setUp({ limits: { historyEntries: 2 } });
  const starts = [];
  for (const number of [1, 2, 3, 4]) {
    starts.push(await nextMillisecond());
    s.turn(`t${number}`);
    await s.agent(`line ${number}.`, 'changed');
  }
  const rewind = (startedAt) => s.checkpoints.rewind({ author, startedAt });
  expect((await rewind(starts[0])).message).toContain('oldest checkpoints have been deleted');
  expect((await rewind(0)).ok).toBe(false);
  expect((await rewind(starts[2])).ok).toBe(true);
});

test.each([
  ['node a', false],
  ['tail -f a > log', false],
  ['build -i a -o out', false],
  ['cp a backup', false],
  ['sleep 1; generate >> a', true],
  ["sleep 1; sed -i 's/x;/y/' a", true],
  ['build --outfile=./a', true],
])('a change while the job "%s" runs is its own: %p', async (command, isOwn) => {
  await using s = setUp();
  const recording = s.checkpoints.record();
  await recording.watchTree(command);
  recording.watchBackground(command, new Promise(() => {}));
  await recording.finish();
  s.user('line 2.', 'changed');
  s.sh('rm sub/b');
  expect((await s.own()).kind).toBe(isOwn ? 'separated' : 'uncertain');
  expect((await s.own('b\n', 'sub/b')).kind).toBe('uncertain');
  expect((await s.checkpoints.undo()).paths).toEqual(isOwn ? ['a', 'sub/b'] : ['sub/b']);
});

test.each([
  ['npm test', 'test/a.js', false],
  ['npm run build', 'build/a.js', false],
  ['node src/index.js', 'lib/index.js', false],
  ['node src/index.js', 'src/other.js', false],
  ['bun test test', 'test/a.js', true],
  ['bun src/a.ts', 'src/a.ts', true],
  ['cd packages/x && fmt ./src/', 'packages/x/src/a.js', true],
  ['fmt src/a.js', 'packages/x/src/a.js', true],
  ['fmt /home/me/project/src/a.js', 'src/a.js', true],
  ['fmt src/*', 'src/a.js', true],
  ['fmt "src/**/*.js"', 'src/deep/a.js', true],
])('"%s" names %s: %p', (command, path, isNamed) => {
  expect(createNameTest(command)(path)).toBe(isNamed);
});

test.each([
  [997, true],
  [3, false],
])('in 20,000 repeated lines with every %ith changed, undo goes round a later edit: %p', async (step, isMerged) => {
  const lines = Array.from({ length: 20_000 }, (_, index) => `row ${index % 10}\n`);
  await using s = setUp({ files: { a: lines.join('') } });
  const changed = lines.map((line, index) => (index % step === 1 ? `new ${index}\n` : line));
  await s.edit('a', changed.join(''));
  s.write('a', changed.with(500, 'user\n').join(''));
  expect((await s.undo()).ok).toBe(isMerged);
  expect(s.read('a')).toBe((isMerged ? lines : changed).with(500, 'user\n').join(''));
});

test('a rewind goes back through hundreds of turns, among those of another process', async () => {
  await using s = setUp();
  const other = s.newAgent();
  const startedAt = Date.now();
  for (let turn = 0; turn < 150; turn++) {
    s.turn(`t${turn}`);
    await s.edit('a', `${turn}\n`);
    other.turn('other', 'two');
    await other.edit('sub/b', `${turn}\n`);
  }
  expect((await s.checkpoints.rewind({ author, startedAt })).paths).toEqual(['a']);
  expect([s.read('a'), s.read('sub/b')]).toEqual([LINES, '149\n']);
});
