import { expect, test } from 'bun:test';
import { Catalog, createModel, parseModelName, tokenCounts, UsageMeter } from '@helve/model';
import { startModelServer } from '@helve/testkit';
import { ask, hello, modelAt, providersAt, refuse, script } from './support.ts';

const ollamaWith = (context_length) => ({ '/api/ps': { models: [{ name: 'coder:latest', context_length }] } });

test.each([
  ['Opus', 'anthropic', 'claude-opus-5-5'],
  ['anthropic:haiku', 'anthropic', 'claude-haiku-5-5'],
  ['qwen3:8b', 'anthropic', 'qwen3:8b'],
  ['ollama:qwen3:8b', 'ollama', 'qwen3:8b'],
  ['OpenAI:gpt-5.5', 'openai', 'gpt-5.5'],
  ['openai-compatible:vendor/opus', 'openai-compatible', 'vendor/opus'],
])('the name %s', (text, provider, id) => {
  const parsed = parseModelName(text);
  expect(parsed).toMatchObject({ provider, id });
  expect(parseModelName(parsed.name)).toEqual(parsed);
});

test('a provider says what it lacks, and never shows a password', () => {
  const adviceFor = (name) => providersAt(undefined, {}).locate(name).advice;
  expect(adviceFor('sonnet')).toContain('set THE_KEY');
  expect(adviceFor('openai-compatible:x')).toContain('THE_URL');
  expect(adviceFor('google:')).toContain('google:ID');
  expect(adviceFor('ollama:x')).toBeUndefined();
  const { description } = providersAt('http://a:secret@localhost:1/v1', {}).locate('x');
  expect(description).toBe('http://localhost:1, with no key');
});

test('a rate limit is retried, and only the attempt that was answered is recorded as spent', async () => {
  using server = await startModelServer(
    script((exchange) => exchange.fail(429, 'rate_limit_error', 'Wait', { 'retry-after': '0' }), hello),
  );
  const { events, spent } = await ask(modelAt(server, 'local'));
  expect(events.slice(0, 4).map(({ type }) => type)).toEqual(['request', 'retry', 'request', 'text']);
  expect(spent.map(({ model }) => model)).toEqual(['local']);
});

test('a server that wants a key says where to put one', async () => {
  using server = await startModelServer({
    respond: (exchange) => exchange.fail(401, 'authentication_error', 'No key'),
  });
  const model = createModel(providersAt(server.url, {}).locate('local'), new Catalog());
  await expect(ask(model)).rejects.toThrow('answered 401: No key. It needs a key');
});

test("Anthropic's spend limit is known by its code, and is not retried", async () => {
  const error = {
    type: 'rate_limit_error',
    message: 'Paused',
    details: { error_code: 'enforced_spend_limit_reached' },
  };
  using server = Bun.serve({ hostname: '127.0.0.1', port: 0, fetch: () => Response.json({ error }, { status: 429 }) });
  await expect(ask(modelAt({ url: server.url.origin }, 'sonnet'))).rejects.toThrow('spend limit is used up');
});

test('Claude is asked for visible thinking and calls in pieces, unless a gateway refuses that', async () => {
  const { seen, respond } = script(
    refuse('tools.0.custom.eager_input_streaming: Extra inputs are not permitted'),
    hello,
  );
  using server = await startModelServer({ respond });
  await ask(modelAt(server, 'sonnet'), {
    tools: [{ name: 'Now', description: 'Now.', input_schema: { type: 'object' }, eager_input_streaming: true }],
  });
  expect(seen.map(({ raw }) => [raw.thinking.display, raw.tools[0].eager_input_streaming])).toEqual([
    ['summarized', true],
    [undefined, undefined],
  ]);
});

test('high effort has room to think, and gets more after a reply that only thought', async () => {
  const thought = { type: 'thinking', thinking: 'Hm.', signature: 'c2ln' };
  const { seen, respond } = script((exchange) => exchange.reply([thought], { stopReason: 'max_tokens' }));
  using server = await startModelServer({ respond });
  const model = modelAt(server, 'opus', { effort: 'xhigh' });
  await ask(model);
  await ask(model);
  expect(seen.map(({ request }) => request.max_tokens)).toEqual([64_000, 100_000]);
});

test.each(['coder', 'ollama:coder', 'openai-compatible:coder'])(
  "%s learns Ollama's window, and warns once",
  async (name) => {
    using server = await startModelServer({ respond: hello, routes: ollamaWith(4096) });
    const model = modelAt(server, name, { contextWindow: 64_000 });
    const events = [...(await ask(model)).events, ...(await ask(model)).events];
    expect(events.filter(({ type }) => type === 'notice')).toEqual([
      { type: 'notice', text: expect.stringMatching(/4,096.*OLLAMA_CONTEXT_LENGTH/) },
    ]);
    expect(model.window).toBe(4096);
  },
);

test('Ollama may be silent for longer than the stall timeout', async () => {
  const respond = (exchange) => [exchange.write('Writing.'), setTimeout(() => exchange.reply(), 500)];
  using server = await startModelServer({ respond, routes: ollamaWith(64_000) });
  const { events } = await ask(modelAt(server, 'coder', { stallTimeoutMs: 200 }));
  expect(events.map(({ type }) => type)).toEqual(['request', 'text']);
});

test.each([
  ['sonnet', {}, true],
  ['openai:gpt-5.5', {}, true],
  ['google:gemini-2.5-pro', {}, true],
  ['openai-compatible:gpt-5.5', {}, false],
  ['sonnet', ollamaWith(64_000), false],
  ['sonnet', { '/props': { default_generation_settings: { n_ctx: 64_000 } } }, false],
])('%s on a server with %j has a price: %p', async (name, routes, isPriced) => {
  using server = await startModelServer({ respond: hello, routes });
  const catalog = new Catalog();
  await catalog.load();
  const { spent } = await ask(modelAt(server, name, {}, catalog));
  expect(catalog.costOf(spent[0]) > 0).toBe(isPriced);
});

test.each([
  ['a gateway', {}, true],
  ['Ollama', ollamaWith(64_000), false],
  ['vLLM', { '/v1/models': { data: [{ id: 'claude-sonnet-5-5', owned_by: 'vllm' }] } }, false],
])('Sonnet with no key on %s', async (_, routes, isPriced) => {
  using server = await startModelServer({ respond: hello, routes });
  const catalog = new Catalog();
  await catalog.load();
  const { spent } = await ask(createModel(providersAt(server.url, {}).locate('sonnet'), catalog));
  expect(catalog.costOf(spent[0]) > 0).toBe(isPriced);
});

test('the cost is unknown while any model has no price', () => {
  const catalog = new Catalog(new Map([['priced', { input: 2, output: 10 }]]));
  const meter = new UsageMeter();
  const tokens = tokenCounts({ input_tokens: 1e6, output_tokens: 1e5, cache_read_input_tokens: 1e6 });
  meter.add({ model: 'priced', tokens });
  expect(meter.cost(catalog)).toBeCloseTo(3.2);
  meter.add({ model: 'other', tokens });
  expect(meter.cost(catalog)).toBeUndefined();
});
