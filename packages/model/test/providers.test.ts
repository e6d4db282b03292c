import { describe, expect, test } from 'bun:test';
import { startModelServer, toolUse } from '@helve/testkit';
import { ask, HELLO, hello, modelAt, refuse, script } from './support.ts';

const MODELS = [
  'claude-sonnet-5-5',
  'openai:gpt-5.5',
  'openai-compatible:coder',
  'ollama:qwen3:8b',
  'google:gemini-3-pro-preview',
];
const IMAGE = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'iVBORw0KGgo=' } };
const THOUGHT = { type: 'thinking', thinking: 'Pondering.', signature: 'c2lnbmVk' };
const TOOLS = [
  { name: 'List', description: 'Lists.', input_schema: { type: 'object', properties: { of: { type: 'array' } } } },
];

function afterCall({ content }, result) {
  const block = { type: 'tool_result', tool_use_id: content.at(-1).id, content: 'Listed.', ...result };
  return { tools: TOOLS, messages: [HELLO, { role: 'assistant', content }, { role: 'user', content: [block] }] };
}

describe.each(MODELS)('%s', (name) => {
  test('streams thinking, text and a call, and counts cached tokens apart', async () => {
    const call = toolUse('List', { of: ['a'] });
    const usage = { input_tokens: 30, cache_read_input_tokens: 70, output_tokens: 5 };
    using server = await startModelServer({
      respond: (exchange) => exchange.reply([THOUGHT, 'Look.', call], { usage }),
    });
    const { message, events, spent } = await ask(modelAt(server, name), { tools: TOOLS });
    expect(events.slice(1)).toEqual([
      { type: 'thinking', text: 'Pondering.' },
      { type: 'text', text: 'Look.' },
      { type: 'tool_input', name: 'List', length: 12 },
    ]);
    expect(message.content.filter(({ type }) => type !== 'thinking')).toEqual([{ type: 'text', text: 'Look.' }, call]);
    expect(message.stop_reason).toBe('tool_use');
    expect(spent).toMatchObject([{ model: name, tokens: usage }]);
  });

  test('gets its own reasoning back after storage, and no other provider does', async () => {
    const { seen, respond } = script((exchange) => exchange.reply([THOUGHT, toolUse('List', {})]), hello);
    using server = await startModelServer({ respond });
    const stored = JSON.parse(JSON.stringify((await ask(modelAt(server, name))).message));
    for (const other of MODELS) {
      await ask(modelAt(server, other), afterCall(stored));
      const sent = JSON.stringify(seen.at(-1).raw);
      expect(sent).not.toMatch(/origin|describesNext/);
      expect([other, sent.includes('Pondering')]).toEqual([other, other === name]);
      expect(sent.includes('c2lnbmVk')).toBe(other === name && !/compatible|ollama/.test(name));
    }
  });

  test('is sent the images of results and prompts, and told of a failure', async () => {
    const { seen, respond } = script(hello);
    using server = await startModelServer({ respond });
    const request = afterCall(
      { content: [toolUse('List', {})] },
      { content: [{ type: 'text', text: 'Bad.' }, IMAGE], is_error: true },
    );
    request.messages[0] = { role: 'user', content: [IMAGE, ...HELLO.content] };
    await ask(modelAt(server, name), request);
    const [first, , last] = seen[0].request.messages.map((message) => JSON.stringify(message));
    for (const message of [first, last]) expect(message).toContain(JSON.stringify(IMAGE.source));
    expect(seen[0].results).toMatchObject([{ isError: true, text: expect.stringContaining('Bad.') }]);
  });

  test.each([
    ['Slow down', (exchange) => exchange.fail(429, 'rate_limit_error', 'Slow down', { 'retry-after': '0' })],
    ['Internal', (exchange) => [exchange.write('Hel'), exchange.fail(500, 'api_error', 'Internal')]],
    ['ended early', (exchange) => [exchange.send(toolUse('List', {})), exchange.cut()]],
    ['stalled', (exchange) => exchange.write('Hel')],
  ])('is asked again after: %s', async (reason, fault) => {
    using server = await startModelServer(script(fault, hello));
    const { message, events } = await ask(modelAt(server, name, reason === 'stalled' ? { stallTimeoutMs: 60 } : {}));
    expect(events.find(({ type }) => type === 'retry').reason).toContain(reason);
    expect(message.content.at(-1)).toEqual({ type: 'text', text: 'Hello.' });
  });

  test('a reply that reaches the output limit says so', async () => {
    using server = await startModelServer({
      respond: (exchange) => exchange.reply([toolUse('List', {})], { stopReason: 'max_tokens' }),
    });
    const { message } = await ask(modelAt(server, name));
    expect([message.stop_reason, message.content.at(-1).type]).toEqual(['max_tokens', 'tool_use']);
  });

  test('a wrong key names its variable, and a used-up quota is not retried', async () => {
    const { seen, respond } = script(
      (exchange) => exchange.fail(401, 'authentication_error', 'Bad key'),
      (exchange) => exchange.fail(429, 'insufficient_quota', 'No money'),
    );
    using server = await startModelServer({ respond });
    await expect(ask(modelAt(server, name))).rejects.toThrow('answered 401: Bad key. Check THE_KEY.');
    await expect(ask(modelAt(server, name))).rejects.toThrow('quota or spend limit');
    expect(seen).toHaveLength(2);
  });

  test('goes on without an effort that is refused', async () => {
    const { seen, respond } = script(refuse('This model does not support the effort parameter.'), hello);
    using server = await startModelServer({ respond });
    const { events } = await ask(modelAt(server, name, { effort: 'low' }));
    expect(seen.map(({ raw }) => JSON.stringify(raw).includes('"low"'))).toEqual([true, false]);
    expect(events).toContainEqual({ type: 'notice', text: expect.stringContaining('without the effort') });
  });
});

test('OpenAI is told to store nothing, and gets schemas that it accepts', async () => {
  const { seen, respond } = script(hello);
  using server = await startModelServer({ respond });
  const tools = [
    ...TOOLS,
    { name: 'Now', description: 'Tells the time.', input_schema: { $schema: 'x', type: 'object' } },
  ];
  await ask(modelAt(server, 'openai:gpt-5.5'), { tools });
  expect(seen[0].raw).toMatchObject({ store: false, include: ['reasoning.encrypted_content'] });
  expect(seen[0].request.tools.map(({ input_schema }) => input_schema)).toEqual([
    { type: 'object', properties: { of: { type: 'array', items: {} } } },
    { type: 'object', properties: {} },
  ]);
});

test.each(['claude-sonnet-4-5', 'openai-compatible:coder'])('%s keeps the digits of a 64-bit integer', async (name) => {
  using server = await startModelServer({
    respond: (exchange) => exchange.reply([{ ...toolUse('List', {}), json: '{"of": [1180000000000000123, 7]}' }]),
  });
  const { message } = await ask(modelAt(server, name));
  expect(message.content.at(-1).input).toEqual({ of: ['1180000000000000123', 7] });
});

test.each(['openai:gpt-5.5', 'openai-compatible:coder'])('%s marks a call whose input is not whole', async (name) => {
  using server = await startModelServer({
    respond: (exchange) => exchange.reply([{ ...toolUse('List', {}), json: '{"of": ["a' }]),
  });
  const { message, brokenCalls } = await ask(modelAt(server, name));
  expect([...brokenCalls]).toEqual([message.content.at(-1)]);
});

test.each(MODELS.slice(1))('%s names the address of a page that is not the API', async (name) => {
  const fetch = () => new Response('<p>Log in', { headers: { 'content-type': 'text/html' } });
  using server = Bun.serve({ hostname: '127.0.0.1', port: 0, fetch });
  const check = modelAt({ url: server.url.origin }, name).check(new AbortController().signal);
  await expect(check).rejects.toThrow(/text\/html, not a .* API stream.*THE_URL/);
  await server.stop(true);
  const again = modelAt({ url: server.url.origin }, name).check(new AbortController().signal);
  await expect(again).rejects.toThrow(/Cannot reach.*THE_URL/);
});
