import { expect, setDefaultTimeout, test } from 'bun:test';
import { createWorkspace, until } from '@helve/testkit';
import { Notices } from '../src/agent/notices.ts';
import { startMcpServers } from '../src/setup/extensions/mcp.ts';
import { createAgent } from './support/agent.ts';

setDefaultTimeout(60_000);

const FAULTY = `${import.meta.dir}/../../../packages/mcp/test/support/faulty-server.mjs`;
const EVERYTHING = Bun.resolveSync('@modelcontextprotocol/server-everything/dist/index.js', import.meta.dir);
const program = (...args) => ({ command: process.execPath, args });
const serverWith = (tools) => program(FAULTY, JSON.stringify({ pages: [tools] }));
const large = serverWith(
  Array.from({ length: 150 }, (_, index) => ({
    name: `t${index}`,
    description: `topic${index} ${'word '.repeat(100)}`,
  })),
);
const call = (name, input) => [{ type: 'tool_use', id: `toolu_${crypto.randomUUID()}`, name, input }];

async function agentWith(servers, change = (started) => started, options = {}) {
  const entries = new Map(Object.entries(servers).map(([name, value]) => [name, { source: 'test', value }]));
  const notices = new Notices();
  const mcpServers = change(startMcpServers(entries, {}, notices.add));
  const helve = await createAgent({ mcpServers, notices, permissions: { allow: ['mcp__*'] }, ...options });
  const offered = (place) =>
    JSON.parse(helve.sent(place))
      .tools.flatMap(({ name }) => (/^mcp__|ToolSearch/.test(name) ? name : []))
      .sort();
  return Object.assign(helve, { offered, mcpServers });
}

test('past the budget tools are only named, and a loaded one outlasts a resume and a compaction', async () => {
  await using helve = await agentWith({ big: large, small: serverWith(['echo']) });
  helve.replies.push(call('ToolSearch', { query: 'topic7' }), call('mcp__big__t7', { n: 1 }));
  await helve.send('Use topic 7.');
  expect(helve.offered(0)).toEqual(['ToolSearch', 'mcp__small__echo']);
  expect(helve.sent(0)).toContain('mcp__big__t149');
  expect(helve.sent(0).length).toBeLessThan(16_000);
  const loaded = ['ToolSearch', 'mcp__big__t7', 'mcp__small__echo'];
  expect([helve.offered(1), helve.offered(2)]).toEqual([loaded, loaded]);
  expect(helve.sent().match(/mcp__big__t149/g)).toHaveLength(1);

  const { conversationId } = helve.agent.status();
  helve.agent.clear();
  await helve.send('Another.');
  expect(helve.offered()).not.toContain('mcp__big__t7');
  helve.agent.resume(conversationId);
  await helve.compact('');
  await helve.send('Go on.');
  expect(helve.offered()).toEqual(loaded);
  expect(helve.sent()).toContain('mcp__big__t149');
});

test('a subagent loads tools for itself', async () => {
  await using helve = await agentWith({ big: large }, undefined, { subagents: [] });
  helve.replies.push(call('Agent', { description: 'Look', prompt: 'Look.' }), call('ToolSearch', { query: 'topic7' }));
  await helve.send('Delegate.');
  expect([1, 2, 3].map(helve.offered)).toEqual([['ToolSearch'], ['ToolSearch', 'mcp__big__t7'], ['ToolSearch']]);
});

test('a tool that a server adds is offered in the same turn, and one that it removes is refused', async () => {
  await using helve = await agentWith({ s: serverWith(['relist']) });
  helve.replies.push(call('mcp__s__relist', { names: ['later'] }), call('mcp__s__relist', { names: [] }));
  await helve.send('Change.');
  expect(helve.offered(1)).toEqual(['mcp__s__later']);
  expect(helve.sent()).toContain('There is no tool called mcp__s__relist');
});

test('instructions are given once, prompts are commands, and typed resources are attached', async () => {
  await using helve = await agentWith({ e: program(EVERYTHING) }, undefined, {
    permissions: { allow: ['mcp__e__echo'] },
  });
  await helve.send('/mcp__e__args-prompt "New York" the state');
  expect(helve.sent()).toContain('New York, the state');
  expect(helve.agent.commands).toContainEqual(
    expect.objectContaining({ name: 'mcp__e__args-prompt', argumentHint: 'city [state]' }),
  );
  expect((await helve.send('/mcp__e__args-prompt')).at(-1).error).toContain('An argument is missing');

  const text = 'Read @e:demo://resource/dynamic/text/7.';
  await helve.send(text);
  expect(helve.sent()).toContain('or allow mcp__e__*');
  expect(helve.sent()).not.toContain('Resource 7:');
  await Array.fromAsync(helve.agent.send(text, { typed: text }));
  expect(helve.sent()).toContain('Resource 7:');
  expect(helve.sent().match(/says how to use it/g)).toHaveLength(1);
});

test('rules for a whole server decide whether its resources are read', async () => {
  const permissions = { allow: ['mcp__open__*'], deny: ['mcp__closed'] };
  await using helve = await agentWith({ open: program(EVERYTHING), closed: program(EVERYTHING) }, undefined, {
    permissions,
  });
  const typed = '@closed:demo://resource/dynamic/text/8';
  await Array.fromAsync(helve.agent.send(`@open:demo://resource/dynamic/text/7 ${typed}`, { typed }));
  expect(helve.sent()).toMatch(/Resource 7:.*A deny rule covers/);
});

test('a server that is ready only after the first request joins later', async () => {
  const gate = `while [ ! -e "$0" ]; do sleep 0.05; done; exec "$@"`;
  using folder = createWorkspace();
  const { command, args } = serverWith(['echo']);
  const slow = { command: 'sh', args: ['-c', gate, `${folder.dir}/go`, command, ...args] };
  // This stands for the end of the time that a request waits.
  await using helve = await agentWith({ slow }, (servers) => ({ ...servers, started: Promise.resolve() }));
  await helve.send('First.');
  expect([helve.offered(), helve.sent().includes('still starting')]).toEqual([[], true]);
  await Bun.write(`${folder.dir}/go`, '');
  await until(() => helve.mcpServers.catalogs().length);
  await helve.send('Second.');
  expect(helve.offered()).toEqual(['mcp__slow__echo']);
});
