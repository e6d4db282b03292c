import { expect, setDefaultTimeout, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { KEYS } from '../support/pty.ts';
import { openHelve } from '../support/terminal.ts';

setDefaultTimeout(60_000);

test('a subagent has a live line that Ctrl+O opens, and a message typed meanwhile steers its parent', async () => {
  await using helve = await openHelve({ files: { 'a.txt': 'a\n' } });
  const description = 'Look \x1b[31mthrough every file of the project, slowly';
  (await helve.send('Go.')).reply([toolUse('Agent', { description, prompt: 'Look around.' })]);
  (await helve.server.next()).reply([toolUse('Read', { file_path: 'a.txt' })]);
  const waiting = await helve.server.next();
  await helve.waitFor(/Agent Look ␛.* · Read a\.txt · 110 tokens/);
  helve.type('Use tabs.', KEYS.enter);
  await helve.waitFor('Queued: Use tabs.');
  helve.type('\x0f');
  await helve.waitFor(/Task: Look around\.\s+● Read a\.txt/);
  waiting.reply('It holds a.');
  await helve.waitFor('It holds a.');
  helve.type('q');

  const parent = await helve.server.next();
  expect(JSON.stringify(parent.request.messages.at(-1))).toMatch(/It holds a\..*Use tabs\./);
  parent.reply('Done with tabs.');
  expect(await helve.waitForIdle('Done with tabs.')).not.toContain('Queued');
  helve.type('/cost', KEYS.enter);
  await helve.waitFor(/Subagent +Look .*: 220 tokens/);
});
