import { expect, setDefaultTimeout, test } from 'bun:test';
import { toolUse, until } from '@helve/testkit';
import { IN_TRANSIT_MS } from '../../src/frontends/terminal/screen/painter.ts';
import { HELVE } from '../support/cli.ts';
import { KEYS } from '../support/pty.ts';
import { openHelve } from '../support/terminal.ts';

setDefaultTimeout(60_000);

const occurrences = (text, part) => text.split(part).length - 1;

/** Opens Helve with a clock that `letRowsAge` can advance. */
function openWithClock(options) {
  const clock = `const now = performance.now.bind(performance);
    let skipped = 0;
    performance.now = () => now() + skipped;
    process.on('SIGUSR2', () => require('fs').writeFileSync('skipped.log', String((skipped += ${IN_TRANSIT_MS}))));`;
  const files = { 'skipped.log': '0', 'clock.js': clock };
  return openHelve({ ...options, files, env: { BUN_OPTIONS: '--preload=./clock.js' } });
}

/** A stale row is only ruled out if the rows are `IN_TRANSIT_MS` old when the window is resized. */
async function letRowsAge({ child, workspace }) {
  const skipped = () => Number(workspace.read('skipped.log'));
  const before = skipped();
  child.kill('SIGUSR2');
  await until(() => skipped() > before);
}

test.concurrent('a 2,000-line code block reaches scrollback once, while it streams', async () => {
  await using helve = await openHelve();
  const lines = Array.from({ length: 2000 }, (_, at) => `const n${at} = ${at};`);
  const exchange = await helve.send('go');
  let sent = '';
  for (const piece of `\`\`\`js\n${lines.join('\n')}\n`.match(/.{1,700}/gs)) {
    exchange.write(piece);
    sent += piece;
    await helve.waitFor(sent.match(/const n.*;/g).at(-1));
  }
  await helve.waitFor('const n1999');
  expect(helve.all().match(/const n.*/g)).toEqual(lines);
  exchange.reply('```\nThe end.');
  await helve.waitForIdle('The end.');
  expect(helve.all().match(/const n.*/g)).toEqual(lines);
  expect(helve.written).not.toMatch(/\[[23]J/);
});

test.concurrent('resizing leaves no stale rows, and loses none', async () => {
  await using helve = await openWithClock({ columns: 120, rows: 30 });
  const exchange = await helve.send('go');
  exchange.write(`kept\nstart ${'word '.repeat(40)}`);
  helve.type(`draft ${'x'.repeat(90)}`);
  await helve.waitFor(/start.*sandbox.*draft/s);
  for (const [columns, rows] of [
    [60, 24],
    [200, 50],
    [70, 20],
  ]) {
    await letRowsAge(helve);
    helve.resize(columns, rows);
    await helve.waitFor(new RegExp(`^── default.{${columns - 12}}─\n❯ draft`, 'm'));
    for (const part of ['❯ go', 'kept', 'start', 'draft', 'Esc to interrupt', 'default', '% context']) {
      expect([part, occurrences(helve.all(), part)]).toEqual([part, 1]);
    }
  }
});

test.concurrent('a window that is dragged narrower loses nothing of a streaming reply', async () => {
  // The preloaded script records each width that the program has been told about.
  const record = "require('fs').appendFileSync('columns.log', '[' + process.stdout.columns + ']')";
  const files = { 'columns.log': '', 'record.js': `process.stdout.on('resize', () => ${record});` };
  await using helve = await openHelve({ files, env: { BUN_OPTIONS: '--preload=./record.js' }, columns: 120, rows: 30 });
  const exchange = await helve.send('go');
  await helve.waitFor('Esc to interrupt');
  // A heading is finished as it arrives. A paragraph is in the live region until the next heading comes.
  const sections = Array.from({ length: 10 }, (_, at) => [`heading ${at}`, `line ${at}`]);
  helve.resize(115, 30);
  for (const [at, [heading, line]] of sections.entries()) {
    helve.resize(110 - 5 * at, 30);
    exchange.write(`## ${heading}\n${line}\n\n`);
    await until(() => helve.workspace.read('columns.log').includes(`[${110 - 5 * at}]`));
  }
  exchange.reply('The end.');
  // A stale spinner may remain, so the end of the turn is recognised by the placeholder.
  await helve.waitFor(/The end.*What shall we work on/s);
  // Only a live row can be repeated, by a stale copy directly above its finished one.
  const withoutStale = helve.all().replace(/(line \d)(?=(?:(?!heading).)*\1)/gs, '');
  expect(withoutStale.match(/❯ go|heading \d|line \d/g)).toEqual(['❯ go', ...sections.flat()]);
});

test.concurrent('resizing leaves one copy of an open question', async () => {
  await using helve = await openWithClock({ columns: 120, rows: 30 });
  (await helve.send('go')).reply([toolUse('Write', { file_path: 'a.txt', content: `start ${'word '.repeat(40)}` })]);
  await helve.waitForQuestion();
  await letRowsAge(helve);
  helve.resize(60, 30);
  await helve.waitFor(/^── Write this file\? ─+ Write ──$/m);
  for (const part of ['❯ go', 'Write this file?', 'start', '1 Yes']) expect(occurrences(helve.all(), part)).toBe(1);
});

test.concurrent('no escape from the model or a file reaches the terminal, and NO_COLOR has no colour', async () => {
  const escapes = '\x1b]0;owned\x07\x1b[?1049h\x1b[8m\x9b2J';
  await using helve = await openHelve({ files: { 'a.txt': `file${escapes}\n` }, env: { NO_COLOR: '1' } });
  (await helve.send('go')).reply([`reply${escapes} \`code\``, toolUse('Read', { file_path: 'a.txt' })]);
  (await helve.server.next()).reply('Done.');
  expect(await helve.waitForIdle('Done.')).toContain('reply␛]0;owned␇');
  helve.type(KEYS.ctrl('o'));
  await helve.waitFor(/In full.*file/s);
  for (const part of ['\x1b]0;owned', '\x1b[?1049', '\x1b[8m', '\x9b', '\x07'])
    expect(helve.written).not.toContain(part);
  expect(helve.written).not.toMatch(/\[[349]\d[;m]/);
});

test.concurrent('shows each retry as it happens, and its reason once', async () => {
  await using helve = await openHelve();
  (await helve.send('go')).fail(429, 'rate_limit_error', 'Slow down', { 'retry-after': '1' });
  (await helve.server.next()).fail(429, 'rate_limit_error', 'Slow down', { 'retry-after': '30' });
  expect(occurrences(await helve.waitFor(/Retry 2 in \d+s/), 'Slow down')).toBe(1);
  helve.type(KEYS.escape);
  await helve.waitForIdle('Interrupted.');
});

test.concurrent('shows live output, and Esc ends the command and leaves a valid conversation', async () => {
  await using helve = await openHelve({ args: ['--allowedTools', 'Bash'] });
  const marker = `600.${process.pid}`;
  (await helve.send('go')).reply([toolUse('Bash', { command: `seq 1 20; sleep ${marker}` })]);
  expect(await helve.waitFor(/Bash seq.* · \ds\n {4}16\n.* {4}20\n/s)).not.toContain('15\n');
  helve.type(KEYS.escape);
  await helve.waitForIdle('Interrupted.');
  expect(helve.workspace.sh('ps -A -o args')).not.toContain(`sleep ${marker}`);

  helve.type(KEYS.ctrl('o'));
  await helve.waitFor(/In full.* {4}1\n {4}2\n/s);
  helve.type('q');
  await helve.waitFor('% context');
  (await helve.send('and now?')).reply('Fine.');
  await helve.waitFor('Fine.');
  expect(helve.server.faults).toEqual([]);
});

/** Starts Helve from a shell with job control, which can then say what state the terminal is in. */
async function fromShell({ before = '', ...options } = {}) {
  const shell = await openHelve({
    argv: ['bash', '--norc', '--noediting', '-i'],
    env: { PS1: 'shell> ' },
    ready: 'shell>',
    ...options,
  });
  shell.type([before, ...HELVE].join(' '), KEYS.enter);
  await shell.waitFor('% context');
  return shell;
}

async function expectRestored(shell) {
  await shell.waitFor(/shell>$/);
  expect(shell.screen()).not.toContain('% context');
  expect(shell.emulator.modes).toMatchObject({ bracketedPasteMode: false, wraparoundMode: true });
  expect(shell.written.lastIndexOf('\x1b[?25h')).toBeGreaterThan(shell.written.lastIndexOf('\x1b[?25l'));
  shell.type('echo code $? $(stty -a | grep -ow -e -icanon -e -echo) end', KEYS.enter);
  return (await shell.waitFor(/^code \d+.* end\nshell>$/m)).match(/^code (.*) end$/gm).at(-1);
}

test.concurrent('Ctrl+Z gives the terminal back, fg takes it again, and Ctrl+C clears and then exits', async () => {
  await using shell = await fromShell();
  shell.type('draft', KEYS.ctrl('z'));
  expect(await expectRestored(shell)).toMatch(/^code \d+ end$/);
  shell.type('fg', KEYS.enter);
  await shell.waitFor('❯ draft');
  shell.type(KEYS.ctrl('c'));
  await shell.waitFor('❯ What shall we work on?');
  shell.type(KEYS.ctrl('c'));
  expect(await expectRestored(shell)).toBe('code 0 end');
});

test.concurrent('Ctrl+G lends the terminal to the editor, and the title is restored at exit', async () => {
  await using shell = await fromShell({ before: 'VISUAL="sh $HOME/editor.sh"' });
  shell.workspace.write('../home/editor.sh', 'echo "Add what?"; read -r line; echo " $line" >> "$1"');
  const titles = [];
  shell.emulator.onTitleChange((title) => titles.push(title));
  shell.type('draft', KEYS.ctrl('g'));
  await shell.waitFor('Add what?');
  shell.type('and more', KEYS.enter);
  await shell.waitFor('❯ draft and more');
  shell.type(KEYS.ctrl('c'), KEYS.ctrl('c'));
  expect(await expectRestored(shell)).toBe('code 0 end');
  expect(titles).toContainEqual(expect.stringMatching(/ · Helve$/));
  expect(titles.at(-1)).toBe('');
  expect(occurrences(shell.written, '\x1b[23;0t')).toBe(occurrences(shell.written, '\x1b[22;0t'));
});

test.concurrent.each([
  ['a crash', "throw new Error('boom')", 'code 1 end', 'boom'],
  ['a rejection', "Promise.reject(new Error('boom'))", 'code 1 end', 'boom'],
  ['SIGTERM', "console.log('bye'); process.kill(process.pid, 'SIGTERM')", 'code 143 end', 'bye'],
])('restores the terminal after %s', async (_, fault, ending, shown) => {
  // The preloaded script simulates a fault in Helve itself. An error in a custom tool would be caught.
  const files = { 'fault.js': `process.on('SIGWINCH', () => { ${fault}; });` };
  await using shell = await fromShell({ files, before: 'BUN_OPTIONS=--preload=./fault.js', rows: 60 });
  shell.resize(80, 61);
  expect(await expectRestored(shell)).toBe(ending);
  expect(shell.all()).toContain(shown);
});

test.concurrent('a terminal that closes during a command leaves a turn that can be undone', async () => {
  await using helve = await openHelve({ args: ['--allowedTools', 'Bash'] });
  const command =
    "trap 'touch interrupted; until [ -e released ]; do sleep 0.01; done; exit' INT; touch made; echo begun$((1+1)); sleep 600";
  (await helve.send('go')).reply([toolUse('Bash', { command })]);
  await helve.waitFor('begun2');
  helve.child.terminal.close();
  // A second SIGHUP, while the first is still being handled, must not cut the shutdown short.
  await until(() => helve.workspace.exists('interrupted'));
  helve.child.kill('SIGHUP');
  helve.workspace.write('released', '');
  expect(await helve.child.exited).toBe(129);
  expect(await helve.project.run(['undo'])).toMatchObject({ code: 0 });
  expect(helve.workspace.exists('made')).toBe(false);
});
