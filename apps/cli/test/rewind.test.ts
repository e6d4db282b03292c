import { expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import path from 'node:path';
import { toolUse } from '@helve/testkit';
import { createAgent } from './support/agent.ts';

setDefaultTimeout(60_000);

const run = (t, prompt, command) => {
  t.replies.push([toolUse('Bash', { command })]);
  return t.send(prompt);
};
const changed = async ({ agent }, scope = 'conversation') => (await agent.changes(scope)).map(({ path }) => path);
const texts = ({ agent }) => agent.requests().map(({ text }) => text);
const names = ({ workspace }) =>
  fs
    .readdirSync(workspace.dir)
    .filter((name) => name !== 'sub')
    .sort();
const storedFile = ({ workspace }, id) =>
  path.join(workspace.home, ...new Bun.Glob(`conversations/*/${id}.jsonl`).scanSync(workspace.home));

async function afterThreeTurns() {
  const t = await createAgent();
  for (const name of ['one', 'two', 'three']) await run(t, `Make ${name}.`, `echo ${name} > ${name}`);
  return Object.assign(t, { first: t.agent.status().conversationId });
}

test('a rewind continues in a fork that owns the earlier turns, and leaves the stored attempt unchanged', async () => {
  await using t = await afterThreeTurns();
  const stored = fs.readFileSync(storedFile(t, t.first), 'utf8');
  t.workspace.write('mine', 'mine\n');
  expect(await t.agent.rewind(1, { restore: 'both' })).toMatchObject({ ok: true });
  expect([names(t), texts(t), await changed(t)]).toEqual([['mine', 'one'], ['Make one.'], ['one']]);
  await t.send('Again.');
  expect(t.sent()).toContain('Make one.');
  expect(t.sent()).not.toMatch(/Make two|three/);
  expect(fs.readFileSync(storedFile(t, t.first), 'utf8')).toBe(stored);

  const fork = t.agent.status().conversationId;
  t.agent.clear();
  t.agent.resume(fork);
  expect(await t.agent.undo()).toMatchObject({ ok: true, paths: ['one'] });
});

test('resuming either attempt can restore its files, again and again', async () => {
  await using t = await afterThreeTurns();
  await t.agent.rewind(1, { restore: 'both' });
  await run(t, 'Another way.', 'echo other > two; echo four > four');
  const fork = t.agent.status().conversationId;
  for (let round = 0; round < 2; round++) {
    for (const [id, files, two] of [
      [t.first, ['one', 'three', 'two'], 'two\n'],
      [fork, ['four', 'one', 'two'], 'other\n'],
    ]) {
      t.agent.resume(id);
      expect(await t.agent.restoreAttempt({ dryRun: true })).toMatchObject([{ ok: true }, { ok: true }]);
      await t.agent.restoreAttempt();
      expect([names(t), t.workspace.read('two'), await changed(t)]).toEqual([files, two, files]);
      expect(await t.agent.restoreAttempt({ dryRun: true })).toEqual([]);
    }
  }
});

test('the model is told when only the files, or only the conversation, went back', async () => {
  await using t = await afterThreeTurns();
  await t.agent.rewind(2, { restore: 'files' });
  await t.send('Next.');
  expect([names(t), t.agent.status().conversationId]).toEqual([['one', 'two'], t.first]);
  expect(t.sent()).toMatch(/rewound the files.*Make three\..*: three\./);

  await t.agent.rewind(0, { restore: 'conversation' });
  await t.send('Afresh.');
  expect([names(t), texts(t), await changed(t)]).toEqual([['one', 'two'], ['Afresh.'], ['one', 'two']]);
  expect(t.sent()).toContain('but not the files');
  expect(t.agent.conversations()[0].title).toBe('Afresh.');
});

test('a conflict, a dry run and a wrong index change neither the files nor the conversation', async () => {
  await using t = await afterThreeTurns();
  expect(await t.agent.rewind(0, { restore: 'both', dryRun: true })).toMatchObject({ ok: true });
  t.workspace.write('two', 'mine\n');
  expect(await t.agent.rewind(0, { restore: 'both' })).toMatchObject({ ok: false });
  await expect(t.agent.rewind(3, { restore: 'both' })).rejects.toThrow('There is no request 4');
  expect([names(t), t.agent.conversations().map(({ id }) => id)]).toEqual([['one', 'three', 'two'], [t.first]]);
});

test('a rewind crosses a compaction, and forgets which files were read', async () => {
  await using t = await afterThreeTurns();
  await t.compact('');
  t.replies.push([toolUse('Read', { file_path: 'sub/a.txt' })]);
  await t.send('Read it.');
  expect(texts(t)).toHaveLength(4);
  await t.agent.rewind(2, { restore: 'both' });
  t.replies.push([toolUse('Write', { file_path: 'sub/a.txt', content: 'blind\n' })]);
  await t.send('Write it.');
  expect(t.sent()).toContain('echo two > two');
  expect(t.sent()).not.toContain('The summary.');
  expect(t.workspace.read('sub/a.txt')).toBe('a\n');
});

test('a conversation of release 0.1.0 can be rewound, after 1,000 more turns', async () => {
  await using t = await createAgent();
  await t.send('Hello.');
  const file = path.join(path.dirname(storedFile(t, t.agent.status().conversationId)), 'sample.jsonl');
  const turns = Array.from({ length: 1000 }, (_, at) => [
    { type: 'prompt', content: [{ type: 'text', text: `Turn ${at}.` }], at: 1798185700000 + at },
    { type: 'reply', content: [{ type: 'text', text: 'Done.' }], model: 'claude-sonnet-5-5', tokens: 3000 },
  ]);
  fs.copyFileSync(path.join(import.meta.dir, 'samples/conversation-v1.jsonl'), file);
  fs.appendFileSync(
    file,
    `${turns
      .flat()
      .map((record) => JSON.stringify(record))
      .join('\n')}\n`,
  );
  t.agent.resume('sample');
  await t.agent.rewind(1001, { restore: 'both' });
  expect(texts(t).at(-1)).toBe('Turn 998.');
  await t.agent.rewind(1, { restore: 'both' });
  expect(texts(t)).toEqual(['Fix the sum.']);
  expect((await t.send('Go on.')).at(-1)).toEqual({ type: 'end', ending: 'done' });
  expect(t.sent()).toContain('It adds now.');
});

test('a reverted hunk leaves the review, even if the user has edited another of its hunks', async () => {
  await using t = await createAgent();
  const middle = '1\n2\n3\n4\n5\n6\n7\n8\n';
  t.workspace.write('f', `a\n${middle}z\n`);
  await run(t, 'Shout.', 'tr az AZ < f > g; mv g f');
  t.workspace.write('f', `A\n${middle}mine\n`);
  const [file] = await t.agent.changes('lastTurn');
  expect(await (await file.diff()).revert({ hunk: 0 })).toMatchObject({ ok: true });
  const rest = await file.diff();
  expect(rest.hunks.map(({ lines }) => lines.slice(-2))).toEqual([['-z', '+Z']]);
  expect(await rest.revert({ hunk: 0 })).toMatchObject({ ok: false, conflicts: ['  f (changed since)'] });
  expect(t.workspace.read('f')).toBe(`a\n${middle}mine\n`);
});

test('after a rewind of only the conversation, the model is told about the files even after a resume', async () => {
  await using t = await afterThreeTurns();
  await t.agent.rewind(1, { restore: 'conversation' });
  const fork = t.agent.status().conversationId;
  t.agent.clear();
  t.agent.resume(fork);
  await t.send('Again.');
  expect(t.sent()).toContain('but not the files');
  expect(texts(t)).toEqual(['Make one.', 'Again.']);
});
