import { expect, setDefaultTimeout, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { HELVE } from '../support/cli.ts';
import { KEYS, Pty } from '../support/pty.ts';
import { openHelve } from '../support/terminal.ts';

setDefaultTimeout(60_000);

const files = { 'sum.js': 'export const sum = (a, b) => a - b;\n' };
const edit = () => toolUse('Edit', { file_path: 'sum.js', old_string: 'a - b', new_string: 'a + b' });

test.concurrent('approves an edit, shows it in /diff, then undoes and redoes it', async () => {
  await using helve = await openHelve({ files, git: true });
  (await helve.send('fix it')).reply(['On it.', edit()]);
  const question = await helve.waitForQuestion();
  expect(question).toContain('Make this edit?');
  expect(question).toContain('1 - export const sum = (a, b) => a - b;\n  1 + export const sum = (a, b) => a + b;');
  expect(helve.workspace.read('sum.js')).toBe(files['sum.js']);

  helve.type(KEYS.enter);
  (await helve.server.next()).reply('Fixed.');
  expect(await helve.waitForIdle('Fixed.')).toContain('● Edit sum.js · +1 -1');
  expect(helve.all()).not.toContain('Make this edit?');
  expect(helve.workspace.read('sum.js')).toContain('a + b');

  helve.type('/diff', KEYS.enter);
  await helve.waitForIdle(/❯ \/diff\n\n {2}1 file changed.*\n\n {2}sum.js\n {2}1 - /s);
  helve.type('/undo', KEYS.enter);
  await helve.waitForIdle(/❯ \/undo[^❯]*sum.js/);
  expect(helve.workspace.read('sum.js')).toBe(files['sum.js']);
  helve.type('/redo', KEYS.enter);
  await helve.waitForIdle(/❯ \/redo[^❯]*sum.js/);
  expect(helve.workspace.read('sum.js')).toContain('a + b');
});

test.concurrent('refuses with a reason that reaches the model', async () => {
  await using helve = await openHelve({ files, columns: 60 });
  (await helve.send('fix it')).reply([edit()]);
  await helve.waitForQuestion();
  helve.type('n');
  await helve.waitFor('Tell the model why');
  helve.type('minus is right', KEYS.enter);
  expect((await helve.server.next()).results).toEqual([
    { isError: true, text: expect.stringContaining('minus is right') },
  ]);
  await helve.waitFor('⊘ Edit sum.js · refused\n    minus is right');
  expect(helve.workspace.read('sum.js')).toBe(files['sum.js']);
});

test.concurrent('"always" shows its rule, and the question is not repeated', async () => {
  await using helve = await openHelve();
  const touch = () => toolUse('Bash', { command: 'touch made' });
  (await helve.send('go')).reply([touch()]);
  const [, rule] = /2 Yes, and always allow (Bash\(.*\))/.exec(await helve.waitForQuestion());
  helve.type('2');
  (await helve.server.next()).reply([touch()]);
  expect((await helve.server.next()).results[0].isError).toBe(false);
  expect(helve.workspace.read('.helve/settings.local.json')).toContain(rule);
});

test.concurrent('keys typed before the question go to the input, and hidden characters are shown', async () => {
  await using helve = await openHelve();
  const exchange = await helve.send('go');
  helve.type('y');
  await helve.waitFor('❯ y');
  exchange.reply([toolUse('Bash', { command: 'touch made #\r\x1b[2Kls \u202Egnp' })]);
  helve.type('1');
  expect(await helve.waitForQuestion()).toContain('touch made #␍␛[2Kls <U+202E>gnp');
  helve.type(KEYS.escape);
  expect((await helve.server.next()).results[0].isError).toBe(true);
  await helve.waitFor('❯ y1');
  expect(helve.workspace.exists('made')).toBe(false);
});

test.concurrent('a 2,000-line diff scrolls, and leaves nothing in scrollback', async () => {
  await using helve = await openHelve();
  const content = Array.from({ length: 2000 }, (_, at) => `row ${at + 1}\n`).join('');
  (await helve.send('go')).reply([toolUse('Write', { file_path: 'big.txt', content })]);
  expect(await helve.waitForQuestion()).toMatch(/↓ 1–\d+ of 2001/);
  helve.type(KEYS.pageDown);
  await helve.waitFor('+ row 20\n');
  helve.type(KEYS.end);
  await helve.waitFor('2000 + row 2000');
  helve.type(KEYS.escape);
  await helve.waitFor('refused');
  expect(helve.all()).not.toContain('row 1');
});

test.concurrent('shows a commit as it will be, and Enter makes it', async () => {
  await using helve = await openHelve({ files, git: true, rows: 30 });
  helve.workspace.sh('git branch -m main; echo more >> sum.js');
  const message = 'Describe the sum helper\n\nIt had no notes.';
  (await helve.send('commit')).reply([toolUse('GitCommit', { message, files: ['sum.js'], noVerify: true })]);
  const question = await helve.waitForQuestion();
  for (const part of [
    '│ Describe the sum helper',
    '1 file on main, by Test <test@example.com>',
    'M sum.js  +1 -0',
    // The user wrote this line, so it is marked.
    '2!+ more',
  ]) {
    expect(question).toContain(part);
  }
  expect(question).toMatch(/! .*protected/);
  expect(question).toMatch(/! .*hooks/);

  helve.type(KEYS.enter);
  await helve.server.next();
  await helve.waitFor(`${helve.workspace.git('rev-parse', '--short', 'HEAD')} on main`);
  expect(helve.workspace.git('log', '-1', '--format=%B')).toBe(message);
});

test.concurrent("answers the model's question", async () => {
  await using helve = await openHelve();
  const options = [{ label: 'SQLite', description: 'One file' }, { label: 'Postgres' }];
  (await helve.send('go')).reply([toolUse('AskUserQuestion', { question: 'Which database?', options })]);
  expect(await helve.waitForQuestion()).toContain('❯ 1 SQLite  One file\n  2 Postgres\n  3 Something else');
  helve.type(KEYS.down, KEYS.enter);
  expect((await helve.server.next()).results[0].text).toBe('The user answered: Postgres');
});

test.concurrent.each([
  ['y', true],
  [KEYS.enter, false],
])('asks before trusting a project (%j)', async (key, isTrusted) => {
  const settings = JSON.stringify({ permissions: { allow: ['Bash(make *)'] } });
  await using helve = await openHelve({ files: { '.helve/settings.json': settings }, ready: 'Enter to choose' });
  expect(helve.screen()).toMatch(/Trust this project\?.*Bash\(make \*\)/s);
  helve.type(key);
  await helve.waitFor('% context');
  helve.type('/permissions', KEYS.enter);
  expect(/Allow +Bash\(make \*\)/.test(await helve.waitFor('Unsandboxed'))).toBe(isTrusted);
});

test.concurrent.each([
  ['many lines', 'a line of text\n'.repeat(30_000)],
  ['one huge line', `${'x'.repeat(90_000)}\n`],
])('an approval warns without scrolling that its diff of %s is truncated', async (_, content) => {
  await using helve = await openHelve();
  (await helve.send('go')).reply([toolUse('Write', { file_path: 'a.txt', content })]);
  expect(await helve.waitForQuestion()).toMatch(/! .*(Only the start of the diff|too long to show)/);
});

test.concurrent('the trust prompt says that refusing a change keeps the old settings', async () => {
  await using helve = await openHelve({ args: ['--trust'], files: { '.helve/settings.json': '{"model": "old"}' } });
  helve.workspace.write('.helve/settings.json', '{}');
  await using next = new Pty(HELVE, { cwd: helve.workspace.dir, env: helve.project.env });
  expect(await next.waitForQuestion()).toMatch(/no longer model: old.*No, keep what I accepted before/s);
  next.type('n');
  await next.waitFor('default · old');
});

test.concurrent('Shift+Tab works in a question, and choosing auto mode is saved', async () => {
  await using helve = await openHelve({ files });
  (await helve.send('go')).reply([edit()]);
  expect(await helve.waitForQuestion()).toContain('3 Yes, and work in auto mode in this project');
  helve.type('\x1b[Z');
  await helve.waitFor(/The mode is now acceptEdits[^❯]*Make this edit\?/);
  helve.type('3');
  (await helve.server.next()).reply([toolUse('Bash', { command: 'touch made' })]);
  expect((await helve.server.next()).results[0].isError).toBe(false);
  expect(helve.workspace.read('.helve/settings.local.json')).toContain('"defaultMode": "auto"');
});

test.concurrent("offers to run the user's own command outside the sandbox that stopped it", async () => {
  await using helve = await openHelve();
  helve.type('!touch ~/made', KEYS.enter);
  const screen = await helve.waitForQuestion();
  expect(screen).toContain('Run it again outside the sandbox?');
  expect(screen).toContain('The sandbox is the likely cause');
  expect(screen).not.toContain('dangerouslyDisableSandbox');
  expect(helve.workspace.exists(`${helve.workspace.home}/made`)).toBe(false);
  helve.type('y');
  await helve.waitForIdle(/✗ Bash touch[^❯]*● Bash touch/);
  expect(helve.workspace.exists(`${helve.workspace.home}/made`)).toBe(true);
});
