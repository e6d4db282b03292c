import { expect, test } from 'bun:test';
import { createHarness, until } from '@helve/testkit';
import { startGitReport } from '../src/agent/git-report.ts';
import { projectNote } from '../src/agent/project-note.ts';
import { createAgent } from './support/agent.ts';

const noteOf = (t) => JSON.parse(t.sent()).messages[0].content[0].text;

test('the note says where the project stands, without the files that a rule hides', async () => {
  await using t = createHarness({
    tools: [],
    files: { 'sub/a.txt': 'a\n' },
    permissions: { deny: ['Read(./customers.csv)'] },
  });
  t.workspace.sh(
    'git init -qb work; git add .; git commit -qm "Add the first file"; echo b >> sub/a.txt; touch new customers.csv',
  );
  const git = startGitReport({ workspace: t.runtime.workspace, env: t.workspace.env });
  const [note] = await projectNote(t.runtime, {}, { ...git, deadline: performance.now() + 30_000 }, () => {});
  expect(note).toMatch(
    /Top level: new, sub\/\nBranch: work\nUncommitted:\n M sub\/a.txt\n\?\? new\nLast commits:\n\w+ \(HEAD -> work\) Add the first file$/,
  );
});

test('the note is sent once, is bounded, and is sent without git if git does not answer', async () => {
  await using t = await createAgent();
  t.workspace.sh('git init -q; rm .git/config; mkfifo .git/config; touch $(seq 100 299)');
  await t.send('First.');
  expect(noteOf(t)).toMatch(
    /Top level: 100, .*, 159, and 141 more\nGit's status follows.*\nGit's log follows.*\n<\/helve-note>$/,
  );
  await t.send('Second.');
  expect(t.sent().match(/Top level/g)).toHaveLength(1);
});

test('a status that comes after the deadline is kept for the next request', async () => {
  await using t = createHarness({ tools: [], files: { 'a.txt': 'a\n' } });
  const [status, late] = [Promise.withResolvers(), Promise.withResolvers()];
  const git = {
    top: t.runtime.workspace,
    deadline: 0,
    status: status.promise,
    log: Promise.resolve('1234567 Start\n'),
  };
  const [note] = await projectNote(t.runtime, {}, git, late.resolve);
  expect(note).toEndWith(
    "Top level: a.txt\nGit's status follows with your first results.\nLast commits:\n1234567 Start",
  );
  status.resolve('## work\0 M a.txt\0');
  expect(await late.promise).toEndWith('Branch: work\nUncommitted:\n M a.txt');
});

test.each([
  [['python3'], true],
  [['python3', 'python'], false],
])('in a Python project whose PATH has %j, the note names the program: %p', async (programs, isNamed) => {
  await using t = createHarness({ tools: [], files: { 'pyproject.toml': '' } });
  t.workspace.sh(`mkdir bin; cd bin; touch ${programs.join(' ')}; chmod +x *`);
  const [note] = await projectNote(t.runtime, { env: { PATH: t.workspace.path('bin') } }, undefined, () => {});
  expect(note.endsWith('PATH has python3, but no python.')).toBe(isNamed);
});

test("at the program's start, a large repository's status is put off, and still comes", async () => {
  await using t = createHarness({ tools: [] });
  t.workspace.sh('git init -qb work; touch $(seq 1000 1600); git add .; git commit -qm Start; touch new');
  const git = startGitReport({ workspace: t.runtime.workspace, env: t.workspace.env }, { isStarting: true });
  const late = [];
  const [note] = await projectNote(t.runtime, {}, git, (text) => late.push(text));
  expect(note).toContain("Git's status follows");
  await until(() => late.some((text) => text.endsWith('Uncommitted:\n?? new')));
});
