import { expect, test } from 'bun:test';
import Anthropic from '@anthropic-ai/sdk';
import { startModelServer, toolUse } from '../src/main.ts';

const clientOf = (server) => new Anthropic({ apiKey: 'dummy', baseURL: server.url, maxRetries: 0 });
const ask = (messages) => ({ model: 'scripted', max_tokens: 100, messages });
const user = (content) => ({ role: 'user', content });
const call = toolUse('Read', { file_path: 'a.txt' });

test('the SDK reads a scripted reply, streamed or whole', async () => {
  const blocks = [{ type: 'thinking', thinking: 'Hm.', signature: 'c2ln' }, { type: 'text', text: 'Looking.' }, call];
  using server = await startModelServer({ respond: (exchange) => exchange.reply(blocks) });
  const { messages } = clientOf(server);
  for (const reply of [messages.stream(ask([user('Hi')])).finalMessage(), messages.create(ask([user('Hi')]))]) {
    expect(await reply).toMatchObject({ content: blocks, stop_reason: 'tool_use' });
  }
});

test.each([
  [
    'a call has no result',
    [
      user('Hi'),
      { role: 'assistant', content: [call] },
      user([{ type: 'tool_result', tool_use_id: call.id }]),
      { role: 'assistant', content: [toolUse('Read', {})] },
      { role: 'assistant', content: 'x' },
      user('x'),
    ],
  ],
  ['a result has no call', [user([{ type: 'tool_result', tool_use_id: 'toolu_1' }])]],
  ['between a call and its result', [user('Hi'), { role: 'assistant', content: [call] }, user('Never mind')]],
  ['blank', [user(' ')]],
  ['lone surrogate', [user('\ud83d')]],
])('it refuses what the API refuses: %s', async (fault, messages) => {
  using server = await startModelServer();
  await expect(Promise.resolve(clientOf(server).messages.create(ask(messages)))).rejects.toThrow(fault);
  await expect(server.next()).rejects.toThrow(fault);
});
