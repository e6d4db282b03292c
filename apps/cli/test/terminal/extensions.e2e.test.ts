import { expect, setDefaultTimeout, test } from 'bun:test';
import { toolUse } from '@helve/testkit';
import { httpServer } from '../../../../packages/mcp/test/support/http-server.ts';
import { scaffold } from '../../src/commands/new-tool/scaffold.ts';
import { openHelve } from '../support/terminal.ts';

setDefaultTimeout(60_000);

test.concurrent('a generated tool is shown through its own view', async () => {
  const files = { ...(await scaffold({ tool: 'Words', slug: 'words' })), 'a.txt': 'one two' };
  await using helve = await openHelve({ files, args: ['--tool', '.'] });
  (await helve.send('count')).reply([toolUse('Words', { file_path: 'a.txt' })]);
  (await helve.server.next()).reply('Counted.');
  expect(await helve.waitForIdle('Counted.')).toContain('Words a.txt · 2 words');
});

test.concurrent('neither the first screen nor /run waits for a silent server, and /mcp shows each state', async () => {
  const mcpServers = { silent: { command: 'sleep', args: ['60'] }, absent: { command: 'no-such-program' } };
  await using helve = await openHelve({ settings: { mcpServers } });
  await helve.waitFor('no-such-program');
  helve.type('!echo ran$((1+1))', '\r');
  await helve.waitForIdle('ran2');
  helve.type('/mcp', '\r');
  await helve.waitFor(/silent \([^)]*\):\s+starting\s+absent \([^)]*\):\s+failed/);
});

test.concurrent('/tool sends a 64-bit integer exactly', async () => {
  await using server = httpServer();
  await using helve = await openHelve({ settings: { mcpServers: { web: { url: server.url } } } });
  helve.type('/tool mcp__web__go {"id":-9223372036854775807}', '\r');
  await helve.waitForIdle('● mcp__web__go');
  expect(server.seen.calls).toEqual([expect.stringContaining('{"id":-9223372036854775807}')]);
});

test.concurrent('an unhandled error in a custom tool is shown, and the terminal keeps working', async () => {
  const tool = `import { buildTool } from '@helve/core';
    import { z } from 'zod';
    const execute = () => (setTimeout(() => { throw new Error('boom'); }, 50), 'ok');
    export default buildTool({ name: 'Faulty', description: 'Fails.', inputSchema: z.object({}), execute });`;
  await using helve = await openHelve({ files: { 'tool.js': tool }, args: ['--tool', './tool.js'], columns: 200 });
  helve.type('/tool Faulty', '\r');
  await helve.waitForIdle(/unhandled: boom.*tool\.js/);
  helve.type('!echo alive$((1+1))', '\r');
  await helve.waitFor('alive2');
});
