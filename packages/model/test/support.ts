import { BUILT_IN_APIS, Catalog, createModel, Providers } from '@helve/model';

export const HELLO = { role: 'user', content: [{ type: 'text', text: 'Hi.' }] };
export const KEY = { kind: 'apiKey', value: 'dummy-key', source: 'THE_KEY' };

/** Every provider that needs no cloud account, at one address. */
export function providersAt(baseUrl, more = { credential: KEY }) {
  const apis = BUILT_IN_APIS.filter((api) => api !== 'bedrock' && api !== 'vertex');
  return new Providers(apis.map((api) => [api, { api, baseUrl, keySource: 'THE_KEY', urlSource: 'THE_URL', ...more }]));
}

export const modelAt = ({ url }, name, settings, catalog = new Catalog()) =>
  createModel(providersAt(url).locate(name), catalog, settings);

export async function ask(model, request = {}) {
  const [events, spent] = [[], []];
  const controls = { signal: new AbortController().signal, onSpend: (spend) => spent.push(spend) };
  const stream = model.stream({ system: 'Be brief.', tools: [], messages: [HELLO], ...request }, controls);
  for (let step = await stream.next(); ; step = await stream.next()) {
    if (step.done) return { ...step.value, events, spent };
    events.push(step.value);
  }
}

/** Answers each request with the next function, and keeps the exchanges. */
export function script(...steps) {
  const seen = [];
  return { seen, respond: (exchange) => (steps[seen.push(exchange) - 1] ?? steps.at(-1))(exchange) };
}

export const hello = (exchange) => exchange.reply('Hello.');
export const refuse = (message) => (exchange) => exchange.fail(400, 'invalid_request_error', message);
