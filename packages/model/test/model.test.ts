import { expect, test } from 'bun:test';
import { Catalog, connectAnthropic, createModel, tokenCounts, UsageMeter } from '@helve/model';
import { startModelServer } from '@helve/testkit';

const REQUEST = {
  system: 'Be brief.',
  tools: [],
  messages: [{ role: 'user', content: [{ type: 'text', text: 'Hi.' }] }],
};

async function ask(server) {
  const spent = [];
  const model = createModel({
    id: 'local',
    provider: connectAnthropic({ baseUrl: server.url }),
    catalog: new Catalog(),
  });
  const controls = { signal: new AbortController().signal, onSpend: (spend) => spent.push(spend) };
  return { events: await Array.fromAsync(model.stream(REQUEST, controls)), spent };
}

test('there is no provider without a credential or an address', () => {
  expect(connectAnthropic({})).toBeUndefined();
  expect(connectAnthropic({ baseUrl: 'http://a:secret@localhost:1/v1' }).description).toBe(
    'http://localhost:1, with no key',
  );
});

test('a rate limit is retried, and only the attempt that was answered is recorded as spent', async () => {
  let attempts = 0;
  using server = await startModelServer({
    respond: (exchange) =>
      attempts++ ? exchange.reply('Hello.') : exchange.fail(429, 'rate_limit_error', 'Wait', { 'retry-after': '0' }),
  });
  const { events, spent } = await ask(server);
  expect(events.slice(0, 4).map(({ type }) => type)).toEqual(['request', 'retry', 'request', 'text']);
  expect(spent.map(({ model }) => model)).toEqual(['local']);
});

test('a rejected key is not retried', async () => {
  using server = await startModelServer({
    respond: (exchange) => exchange.fail(401, 'authentication_error', 'No key'),
  });
  await expect(ask(server)).rejects.toThrow('answered 401: No key. It needs a key');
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
