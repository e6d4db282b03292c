import { expect, setDefaultTimeout, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { scaffold } from '../../src/commands/new-tool/scaffold.ts';
import { openHelve } from '../support/terminal.ts';

setDefaultTimeout(60_000);

test.concurrent('a generated tool is shown through its own view', async () => {
  const files = { ...(await scaffold({ tool: 'Words', slug: 'words' })), 'a.txt': 'one two' };
  await using helve = await openHelve({ files, args: ['--tool', '.'] });
  (await helve.send('count')).reply([toolUse('Words', { file_path: 'a.txt' })]);
  (await helve.server.next()).reply('Counted.');
  expect(await helve.settled('Counted.')).toContain('Words a.txt · 2 words');
});

test.concurrent('the first screen does not wait for a silent server, and /mcp shows each state', async () => {
  const mcpServers = { silent: { command: 'sleep', args: ['60'] }, absent: { command: 'no-such-program' } };
  await using helve = await openHelve({ settings: { mcpServers } });
  await helve.see('no-such-program');
  helve.type('/mcp', '\r');
  await helve.see(/silent \([^)]*\):\s+starting\s+absent \([^)]*\):\s+failed/);
});
