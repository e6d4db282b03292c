import { expect, setDefaultTimeout, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { HELVE } from '../support/cli.ts';
import { KEYS, Pty } from '../support/pty.ts';
import { openHelve } from '../support/terminal.ts';

setDefaultTimeout(60_000);

const lastMessage = (exchange) => JSON.stringify(exchange.request.messages.at(-1));

test.concurrent('sends a large paste whole, and only on Enter', async () => {
  await using helve = await openHelve();
  const text = Array.from({ length: 3000 }, (_, at) => `\t!line ${at} 中文`).join('\n');
  helve.type('see ', KEYS.paste(text));
  await helve.waitFor('❯ see [Paste 1: 3,000 lines]');
  expect(lastMessage(await helve.send(''))).toContain(JSON.stringify(`see ${text}`));
});

test.concurrent('never runs a collapsed paste that starts with "!"', async () => {
  await using helve = await openHelve();
  helve.type(KEYS.paste('!touch made\n'.repeat(20)));
  expect(lastMessage(await helve.send(''))).toContain('!touch made');
  await helve.waitFor('… 8 more lines');
  expect(helve.workspace.exists('made')).toBe(false);
});

test.concurrent('puts the cursor right after Chinese text, on the right row', async () => {
  await using helve = await openHelve();
  helve.type('one', KEYS.ctrl('j'), KEYS.paste('你好世界'), KEYS.left, 'x');
  await helve.waitFor('❯ one\n  你好世x界');
  const { cursorX, cursorY } = helve.emulator.buffer.active;
  expect([cursorX, helve.screen().split('\n')[cursorY]]).toEqual([9, '  你好世x界']);
});

test.concurrent('completes commands and paths', async () => {
  await using helve = await openHelve({ files: { 'src/cart/total.ts': '' }, git: true });
  helve.type('/cos');
  await helve.waitFor('Show tokens and cost');
  helve.type(KEYS.enter);
  await helve.waitFor('Cache reads');
  helve.type('read @tot');
  await helve.waitFor('› src/cart/total.ts');
  helve.type(KEYS.tab);
  expect(lastMessage(await helve.send('now'))).toContain('read @src/cart/total.ts now');
});

test.concurrent('with many skills, completion finds any word of a name and /help stays short', async () => {
  const names = ['deploy-billing', 'billing-report', 'rebilling', ...Array.from({ length: 100 }, (_, at) => `x${at}`)];
  const files = Object.fromEntries(names.map((name) => [`.helve/commands/${name}.md`, 'Do it.']));
  await using helve = await openHelve({ files });
  helve.type('/help', KEYS.enter);
  await helve.waitFor(/… \d+ more/);
  expect(helve.all()).not.toContain('/x99');
  helve.type('/bill');
  expect(await helve.waitFor(/› \/billing-report .*\n {2}\/deploy-billing /)).not.toContain('/rebilling');
});

test.concurrent('queues messages during a turn, and returns them to the input on Esc', async () => {
  await using helve = await openHelve();
  const first = await helve.send('first');
  helve.type('second', KEYS.enter);
  await helve.waitFor('Queued: second');
  helve.type('third', KEYS.enter);
  await helve.waitFor('Queued: third');
  first.reply('One.');
  expect(lastMessage(await helve.server.next())).toContain('second');
  helve.type(KEYS.escape);
  expect(await helve.waitForIdle('Interrupted.')).toEndWith('──\n❯ third');
});

test.concurrent('restores the history and the conversation in the next run', async () => {
  await using helve = await openHelve({ files: { 'a.txt': 'a\n' } });
  (await helve.send('name the needle')).reply(['Reading.', toolUse('Read', { file_path: 'a.txt' })]);
  (await helve.server.next()).reply('It is **A**.');
  await helve.waitForIdle('It is A.');
  helve.type('/exit', KEYS.enter);
  expect(await helve.child.exited).toBe(0);

  await using next = new Pty([...HELVE, '--resume'], { cwd: helve.workspace.dir, env: helve.project.env });
  await next.waitFor('❯ 1 name the needle');
  next.type(KEYS.enter);
  expect(await next.waitForIdle('It is A.')).toMatch(/❯ name the needle\n\n {2}Reading.\n\n● Read a.txt/);
  next.type(KEYS.up);
  await next.waitFor('──\n❯ /exit');
  next.type(KEYS.ctrl('r'), 'needle');
  await next.waitFor('──\n❯ name the needle');
});

test.concurrent('Shift+Tab cycles the mode, and the status line shows the model, sandbox, branch and jobs', async () => {
  await using helve = await openHelve({ git: true, columns: 100, args: ['--sandbox', 'off', '--model', 'mystery'] });
  await helve.waitFor('default · mystery · no sandbox · work');
  for (const mode of ['acceptEdits', 'auto', 'plan', 'default']) {
    helve.type(KEYS.shiftTab);
    await helve.waitFor(`── ${mode} · `);
  }
  helve.type('/tool Bash {"command": "sleep 600", "run_in_background": true}', KEYS.enter);
  const [, id] = /started as (\S+)/.exec(await helve.waitForIdle(/started as.*1 job · /s));
  helve.type(`/jobs stop ${id}`, KEYS.enter);
  expect(await helve.waitForIdle('stopped')).not.toContain('1 job');
});

test.concurrent('with no key, says how to connect, and its commands work', async () => {
  await using helve = await openHelve({
    env: { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined },
    rows: 40,
  });
  expect(helve.screen()).toMatch(/ANTHROPIC_API_KEY.*These need no model/s);
  const commands = [
    ['!echo $((6 * 7))', '    42'],
    ['/help', '/permissions [MODE]'],
    ['/tools', 'AskUserQuestion'],
    ['/mcp', 'No MCP servers'],
    ['/cost', /Context +0 tokens\n/],
    ['/model other', 'The model is now other.'],
    ['/effort max', 'The effort is now max.'],
    ['/clear', 'This is a new conversation.'],
    ['/nope', '✗ There is no /nope'],
    ['/tool Read {', /The input is not JSON.*\/tool\s+Read/s],
    ['/cost now', 'Write it as /cost alone.'],
  ];
  for (const [typed, shown] of commands) {
    helve.type(typed, KEYS.enter);
    await helve.waitForIdle(shown);
  }
});

test.concurrent('a command that changes things waits for the turn, and a read-only one does not', async () => {
  await using helve = await openHelve();
  const exchange = await helve.send('go');
  for (const text of ['!touch made', '/clear']) {
    helve.type(text, KEYS.enter);
    await helve.waitFor(`Queued: ${text}`);
  }
  helve.type('/cost', KEYS.enter);
  await helve.waitFor('Cache reads');
  expect(helve.workspace.exists('made')).toBe(false);
  exchange.reply('Done.');
  await helve.waitForIdle('This is a new conversation');
  expect(helve.all()).toMatch(/Done\..*● Bash touch made.*new conversation/s);
});

test.concurrent('Esc ends a command that the user typed', async () => {
  await using helve = await openHelve();
  const marker = `601.${process.pid}`;
  helve.type(`!echo begun$((1+1)); sleep ${marker}`, KEYS.enter);
  await helve.waitFor(/begun2.*Esc to interrupt/s);
  helve.type(KEYS.escape);
  await helve.waitForIdle('Interrupted.');
  expect(helve.workspace.sh('ps -A -o args')).not.toContain(`sleep ${marker}`);
});

test.concurrent('Esc never joins a queued command to a message, which would run as shell', async () => {
  await using helve = await openHelve();
  await helve.send('go');
  for (const text of ['!ls', 'touch up the docs', '/clear']) {
    helve.type(text, KEYS.enter);
    await helve.waitFor(`Queued: ${text}`);
  }
  helve.type(KEYS.escape);
  expect(await helve.waitForIdle('Interrupted.')).toMatch(/Not run: !ls, \/clear\n.*──\n❯ touch up the docs$/s);
});

test.concurrent('↑ steps past a prompt of many rows, until another key is pressed', async () => {
  await using helve = await openHelve();
  for (const text of ['older', KEYS.paste('one\ntwo\nthree')]) {
    (await helve.send(text)).reply(`Got ${text.length}.`);
    await helve.waitForIdle(`Got ${text.length}.`);
  }
  helve.type(KEYS.up, KEYS.up);
  await helve.waitFor('──\n❯ older');
  helve.type(KEYS.down, KEYS.end, KEYS.up, '!');
  await helve.waitFor('──\n❯ one\n  two!\n  three');
});

test.concurrent('an undo names the command that was typed', async () => {
  await using helve = await openHelve();
  helve.type('!touch note', KEYS.enter);
  await helve.waitForIdle('● Bash');
  helve.type('/undo', KEYS.enter);
  await helve.waitFor('Undid "Bash touch note"');
});
