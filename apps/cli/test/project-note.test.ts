import { expect, test } from 'bun:test';
import { open } from 'node:fs/promises';
import { createHarness, until } from '@helve/testkit';
import { startGitReport } from '../src/agent/git-report.ts';
import { projectNote } from '../src/agent/project-note.ts';
import { createAgent } from './support/agent.ts';
import { createProject } from './support/cli.ts';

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

test('the model is told if an answer that it was promised does not come', async () => {
  await using t = createHarness({ tools: [] });
  const [log, late] = [Promise.withResolvers(), Promise.withResolvers()];
  const git = { top: t.runtime.workspace, deadline: 0, status: Promise.resolve('## work\0'), log: log.promise };
  await projectNote(t.runtime, {}, git, late.resolve);
  log.resolve(undefined);
  expect(await late.promise).toEndWith('\nGit gave no log.');
});

test.each([
  ['an untracked folder', '.', '?? new/\0', '\nUncommitted:\n?? new/'],
  ['a very long name', '.', `?? ${'x'.repeat(200)}\0`, `\nUncommitted:\n?? ${'x'.repeat(100)}…`],
  ['only a hidden file', '.', ' M customers.csv\0', ''],
  ['a clean subfolder', '..', '', '\nNothing is uncommitted in this folder.'],
  ['a changed subfolder', '..', ' M project/a\0', '\nUncommitted in this folder:\n M a'],
])('the status of %s', async (_, top, entries, expected) => {
  await using t = createHarness({ tools: [], permissions: { deny: ['Read(./customers.csv)'] } });
  const git = {
    top: t.workspace.path(top),
    deadline: 0,
    status: Promise.resolve(`## work\0${entries}`),
    log: Promise.resolve(undefined),
  };
  const [note] = await projectNote(t.runtime, {}, git, () => {});
  expect(note).toEndWith(`\nBranch: work${expected}`);
});

/** Makes git hang as it reads its config from a pipe. `start` must lead to a git, and `stop` must end it. */
async function expectHangingGitToEnd(workspace, start, stop) {
  workspace.sh('git init -q; git config include.path pipe; mkfifo .git/pipe');
  const started = start();
  // It opens once git reads the pipe, and a write fails once no git does.
  await using pipe = await open(workspace.path('.git/pipe'), 'w');
  await stop(started);
  await until(async () => (await pipe.write('\n').catch((error) => error)).code === 'EPIPE');
}

test('a git that hangs does not outlive `-p`', async () => {
  await using project = await createProject();
  const start = () => project.start(['-p', 'Go.', '--sandbox', 'off']);
  await expectHangingGitToEnd(project.workspace, start, (agent) => agent.finish());
}, 30_000);

test('a git that hangs does not outlive a program that gets its prompts from a stream', async () => {
  await using project = await createProject();
  const flags = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--sandbox', 'off'];
  const stdin = `${JSON.stringify({ type: 'user', message: { role: 'user', content: 'Go.' } })}\n`;
  const start = () => project.start(['-p', ...flags], { stdin });
  await expectHangingGitToEnd(project.workspace, start, (agent) => agent.finish());
}, 30_000);
