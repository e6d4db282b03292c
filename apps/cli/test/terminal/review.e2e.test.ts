import { expect, setDefaultTimeout, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { historyOf } from '../support/cli.ts';
import { KEYS } from '../support/pty.ts';
import { openHelve } from '../support/terminal.ts';

setDefaultTimeout(60_000);

const numbers = Array.from({ length: 20 }, (_, at) => `line ${at + 1}\n`).join('');
const open = (files) => openHelve({ files, args: ['--allowedTools', 'Bash'] });

async function runTurn(helve, prompt, command) {
  (await helve.send(prompt)).reply([toolUse('Bash', { command })]);
  (await helve.server.next()).reply(`Finished: ${prompt}`);
  return helve.waitForIdle(new RegExp(`Finished: ${prompt}.*/review`, 's'));
}

test.concurrent('/review keeps one hunk, reverts another and a file, redoes that, and tells the model', async () => {
  await using helve = await open({
    'a.txt': numbers,
    'next.txt': numbers.replace(' 2\n', ' two\n').replace('19', 'XIX'),
  });
  const screen = await runTurn(helve, 'edit', String.raw`cp next.txt a.txt; printf '\033[2J\n' > b.txt`);
  expect(screen).toContain('2 files changed · +3 -2 · /review');
  helve.workspace.write('a.txt', helve.workspace.read('a.txt').replace('line 10', 'my line'));

  helve.type('/review', KEYS.enter);
  await helve.waitFor(/Review the last turn.*❯ a.txt {2}\+2 -2\n {2}b.txt {2}\+1 new/s);
  helve.type(KEYS.enter);
  await helve.waitFor(/hunk 1 of 2.*2 - line 2\n.*2 \+ line two/s);
  helve.type('kr');
  await helve.waitFor(/file 2 of 2.*1 \+ ␛\[2J.*Reverted the hunk/s);
  expect(helve.workspace.read('a.txt')).toBe(numbers.replace(' 2\n', ' two\n').replace('line 10', 'my line'));
  helve.type('r');
  await helve.waitFor(/b.txt +reverted/);
  expect(helve.workspace.exists('b.txt')).toBe(false);
  helve.type('uq');
  await helve.waitForIdle('Reverted 1 change in a.txt. /redo brings it back.');
  expect(helve.workspace.read('b.txt')).toBe('\x1b[2J\n');
  expect(helve.written).not.toContain('\x1b[2J');

  helve.type('/diff a.txt', KEYS.enter);
  expect(await helve.waitForIdle(/1 file changed · \+1 -1\n/)).not.toMatch(/my line|b\.txt\n/);
  const history = historyOf(await helve.send('next'));
  expect(history).toContain('reverted some of them in: a.txt. ');
  expect(history).not.toContain('ran redo');
});

test.concurrent('Esc twice rewinds, returns the request to the input, and /resume restores the attempt', async () => {
  await using helve = await open({});
  await runTurn(helve, 'first', 'echo 1 > one.txt');
  await runTurn(helve, 'second', 'echo 2 > two.txt');
  await runTurn(helve, 'third', 'echo 3 > three.txt');
  helve.type(KEYS.escape, KEYS.escape);
  await helve.waitFor(/Rewind to before.*❯ 3 {2}third/s);
  helve.type('SEC');
  await helve.waitFor('❯ 2  second');
  helve.type(KEYS.enter);
  await helve.waitFor(/What should be rewound.*three.txt/s);
  helve.type(KEYS.enter);
  const [, abandoned] = /\/resume (\w+)/.exec(await helve.waitForIdle(/attempt that you left.*\n❯ second$/s));
  expect(['one.txt', 'two.txt', 'three.txt'].filter(helve.workspace.exists)).toEqual(['one.txt']);

  const exchange = await helve.send(' again');
  expect(historyOf(exchange)).toMatch(/Finished: first.*second again/);
  expect(historyOf(exchange)).not.toContain('third');
  exchange.reply('Nothing to do.');
  await helve.waitForIdle('Nothing to do.');
  helve.type(`/resume ${abandoned}`, KEYS.enter);
  await helve.waitFor('Restore the files of this attempt?');
  helve.type(KEYS.enter);
  await helve.waitForIdle(/Redid/);
  expect(helve.workspace.read('three.txt')).toBe('3\n');
});

test.concurrent('/undo lists the files that its command did not name, and keeps the chosen one', async () => {
  await using helve = await open({ 'make.sh': 'echo 1 > made.txt; echo 2 > saved.txt\n' });
  await runTurn(helve, 'build', 'sh make.sh');
  const writtenBefore = helve.written.length;
  helve.type('/undo --dry-run', KEYS.enter);
  await helve.waitForIdle(/--dry-run\n.*saved.txt/s);
  helve.type('/undo', KEYS.enter);
  await helve.waitFor(/❯ \[ {4}\] made.txt\n {2}\[ {4}\] saved.txt/);
  helve.type(KEYS.down, ' ', KEYS.enter);
  await helve.waitForIdle('Undid "build"');
  expect(['made.txt', 'saved.txt'].filter(helve.workspace.exists)).toEqual(['saved.txt']);
  expect(helve.written.slice(writtenBefore)).not.toContain('Esc to interrupt');
});
