import { expect, test } from 'bun:test';
import { readState } from '../src/observe.ts';
import { applySteps } from '../src/restore/apply.ts';
import { collect } from '../src/store/pack.ts';
import { Store } from '../src/store/store.ts';
import { createFixture } from './support.ts';

const FILES = { a: 'a', b: 'b', 'd/x': 'x' };

test("the user's work before, between and after the calls is kept", async () => {
  await using s = createFixture({ files: FILES });
  await s.command('echo agent > a; mkdir out; touch out/made');
  s.sh('echo user > b; echo user > between');
  await s.command('rm d/x');
  s.sh('echo user > out/after');
  expect((await s.undo()).message).toContain('out (contains other files)');
  expect(s.sh('cat a d/x b between out/*')).toBe('axuser\nuser\nuser');
  expect(s.exists('out/made')).toBe(false);
});

test.each([
  ['echo agent > a', 'echo user > a', 'a (changed since)'],
  ['chmod 700 a', 'chmod 600 a', 'a (changed since)'],
  ['echo agent > a', 'rm a', 'a (removed since)'],
  ['rm a', 'echo user > a', 'a (changed since)'],
  ['rm a', 'mkdir -p a/deep; echo user > a/deep/file', 'a (contains other files)'],
  ['rm a; mkdir a', 'echo user > a/file', 'a (contains other files)'],
  ['rm d/x', 'rmdir d; ln -s ../outside d', 'd (was a folder, and is now a link)'],
  ['echo agent > d/x', 'rm -r d; ln -s ../outside d', 'd (was a folder, and is now a link)'],
  ['echo agent > a', 'ln -sf ../outside/x a', 'a (changed since)'],
])('after "%s", "%s" stops an undo; a forced one can be redone', async (agent, user, conflict) => {
  await using s = createFixture({ files: FILES });
  s.write('../outside/x', 'agent\n');
  const original = s.snapshot();
  await s.command(`${agent}; rm b`);
  s.sh(user);
  const latest = s.snapshot();

  expect(await s.undo()).toEqual({
    ok: false,
    paths: [],
    message: expect.stringContaining(conflict),
    conflicts: expect.arrayContaining([`  ${conflict}`]),
  });
  expect(s.snapshot()).toEqual(latest);
  expect((await s.undo({ force: true })).ok).toBe(true);
  expect(s.snapshot()).toEqual(original);
  expect((await s.redo()).ok).toBe(true);
  expect(s.snapshot()).toEqual(latest);
  expect(s.sh('cat ../outside/*')).toBe('agent');
});

test('an edit by the user between two calls on the same file is a conflict', async () => {
  await using s = createFixture({ files: FILES });
  await s.edit('a', 'agent\n');
  s.sh('echo user >> a');
  await s.command('echo again >> a');
  expect((await s.undo()).message).toContain("a (changed by someone else between the turn's calls)");
  expect(s.read('a')).toBe('agent\nuser\nagain\n');
  expect(await s.diff()).not.toContain('+user');
});

test("restores the user's content in a file that the agent created and later removed", async () => {
  await using s = createFixture();
  await s.edit('notes', 'empty');
  s.write('notes', 'precious');
  await s.command('rm notes');
  await s.undo();
  expect(s.read('notes')).toBe('precious');
});

test('a path that the user has already restored is not a conflict', async () => {
  await using s = createFixture({ files: FILES });
  await s.command('rm a b');
  s.write('a', 'a');
  expect(await s.undo()).toMatchObject({ ok: true, paths: ['b'] });
});

test('a redo also detects conflicts, and a forced redo can be undone', async () => {
  await using s = createFixture({ files: FILES });
  await s.edit('a', 'agent');
  await s.undo();
  s.write('a', 'user');
  expect((await s.redo()).ok).toBe(false);
  await s.redo({ force: true });
  expect(s.read('a')).toBe('agent');
  await s.undo();
  expect(s.read('a')).toBe('user');
});

test("another agent's edits and an undo during a command are not attributed to the command", async () => {
  await using s = createFixture({ files: FILES });
  const other = s.newAgent();
  await other.edit('undone', 'new');
  await s.command(async () => {
    await s.undo();
    await other.edit('a', 'edited');
    await other.command('rm d/x');
    s.sh('rm b');
  });
  expect((await s.undo()).paths).toEqual(['b']);
  // Both commands saw the removal, so it is restored only on request.
  expect((await s.undo()).paths).toEqual(['a']);
  expect((await s.undo({ rest: true })).paths).toEqual(['d/x']);
});

test('calls that overlap, or watch both the tree and a path, are undone completely', async () => {
  await using s = createFixture({ files: FILES });
  const before = s.snapshot();
  const [first, second] = [s.checkpoints.record(), s.checkpoints.record()];
  await first.watchTree();
  s.sh('rm b');
  await second.watchTree();
  await first.watchPath(s.path('a'));
  s.write('a', 'edited');
  await first.finish();
  s.sh('rm d/x');
  await second.finish();
  expect(await s.undo()).toMatchObject({ ok: true });
  expect(s.snapshot()).toEqual(before);
});

test('a file that is saved while an undo is under way is not overwritten', async () => {
  await using s = createFixture({ files: { a: 'turn', b: 'turn' } });
  const stateOf = (name) => readState(s.path(name), 100, collect);
  s.write('old', 'old');
  const steps = ['a', 'b'].map((path) => ({ path, before: stateOf(path), after: stateOf('old') }));
  const applying = applySteps(new Store(s.settings), steps, () => s.write('b', 'user'));
  await expect(applying).rejects.toThrow('b has just been changed');
  expect([s.read('a'), s.read('b')]).toEqual(['old', 'user']);
});
