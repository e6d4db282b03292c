// What real servers send, in their own words.
import { expect, test } from 'bun:test';
import { Catalog } from '@helve/model';
import { toolUse } from '@helve/testkit';
import { ask, HELLO, modelAt } from './support.ts';

const CHAT = 'openai-compatible:coder';
const GEMINI = 'google:gemini-2.5-pro';
const RESPONSES = 'openai:gpt-5.5';

const eventsOf = (events) =>
  events.map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`).join('');
const stream =
  (...events) =>
  () =>
    new Response(eventsOf(events), { headers: { 'content-type': 'text/event-stream' } });
const failure = (status, message, more) => () => Response.json({ error: { message, ...more } }, { status });
const chunk = (delta, finish_reason) => ({ choices: [{ delta, finish_reason }] });
const HELLO_CHUNK = chunk({ content: 'Hello.' }, 'stop');

/** Answers the requests with these responses in turn, and then with a greeting in the chat API. */
function serve(...responses) {
  const bodies = [];
  const server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    async fetch(request) {
      if (request.method !== 'POST') return new Response('', { status: 404 });
      return (responses[bodies.push(await request.json()) - 1] ?? stream(HELLO_CHUNK, '[DONE]'))();
    },
  });
  return { url: server.url.origin, bodies, [Symbol.dispose]: () => server.stop(true) };
}

/** One attempt, with no retries. */
const attempt = (server, name) => modelAt(server, name).check(new AbortController().signal);

const LM_STUDIO =
  'Trying to keep the first 9000 tokens when context the overflows. However, the model is loaded with context length of only 8192 tokens, which is not enough.';

test.each([
  ['OpenAI', RESPONSES, failure(400, 'Your input exceeds the context window of this model.'), undefined],
  [
    'OpenAI in a stream',
    RESPONSES,
    stream({
      type: 'error',
      sequence_number: 2,
      error: { type: 'invalid_request_error', code: 'context_length_exceeded', message: 'Your input exceeds it.' },
    }),
    undefined,
  ],
  [
    'Gemini',
    GEMINI,
    failure(400, 'The input token count (9000) exceeds the maximum number of tokens allowed (8192).'),
    8192,
  ],
  ['vLLM', CHAT, failure(400, "This model's maximum context length is 8192 tokens. Your messages have 9000."), 8192],
  [
    "vLLM's engine",
    CHAT,
    failure(400, 'The decoder prompt (length 9000) is longer than the maximum model length of 8192'),
    8192,
  ],
  ['LM Studio', CHAT, () => Response.json({ error: LM_STUDIO }, { status: 400 }), 8192],
  ['LM Studio in a stream', CHAT, stream({ error: LM_STUDIO }), 8192],
  [
    "LM Studio's engine",
    CHAT,
    stream({ error: { message: 'Cannot truncate prompt with n_keep (9000) >= n_ctx (8192)' } }),
    8192,
  ],
  ['llama.cpp', CHAT, failure(400, 'the request exceeds the available context size', { n_ctx: 8192 }), 8192],
  ['xAI', CHAT, failure(400, "This model's maximum prompt length is 8192 but the request contains 9000 tokens."), 8192],
  ['Groq', CHAT, failure(400, 'Please reduce the length of the messages or completion.'), undefined],
])('an overflow of %s is recognised', async (_, name, response, window) => {
  using server = serve(response);
  await expect(attempt(server, name)).rejects.toMatchObject({ diagnosis: { kind: 'overflow', window } });
});

test.each([
  ['max_tokens is too large: 32000. This model supports at most 16384 completion tokens.', 16_384],
  ['Invalid max_tokens value, the valid range of max_tokens is [1, 8192]', 8192],
  ['`max_tokens` must be less than or equal to `8192`, which is less than the `context_window` for this model', 8192],
  [
    "This model's maximum context length is 20000 tokens. You requested 3000 in the messages, 32000 in the completion",
    4000,
  ],
  ['max_tokens=32000 cannot be greater than max_model_len=max_total_tokens=20000.', 4000],
])('the output limit is lowered after: %s', async (message, limit) => {
  using server = serve(failure(400, message));
  await ask(modelAt(server, CHAT));
  expect(server.bodies.map(({ max_tokens }) => max_tokens)).toEqual([32_000, limit]);
});

test.each([
  [GEMINI, failure(429, 'Your project has exceeded its monthly spending cap.')],
  [GEMINI, failure(429, 'Your prepayment credits are depleted.')],
  [GEMINI, failure(429, 'Quota exceeded.', { details: [{ violations: [{ quotaId: 'RequestsPerDayPerProject' }] }] })],
  [CHAT, failure(429, 'Rate limit exceeded: free-models-per-day.')],
  [
    RESPONSES,
    stream({
      type: 'error',
      sequence_number: 2,
      error: { type: 'insufficient_quota', code: 'insufficient_quota', message: 'Quota.' },
    }),
  ],
  ['sonnet', failure(429, 'Too many tokens per day, please wait before trying again.')],
])('a used-up quota of %s is not retried (%#)', async (name, response) => {
  using server = serve(response);
  await expect(ask(modelAt(server, name))).rejects.toThrow('quota or spend limit is used up');
  expect(server.bodies).toHaveLength(1);
});

test.each([
  [stream(chunk({ content: 'Hel' }, 'abort')), 'abort', 'transient'],
  [
    stream({ ...chunk({}, 'error'), error: { code: 'server_error', message: 'Disconnected' } }),
    'Disconnected',
    'transient',
  ],
  [stream({ ...chunk({}, 'error'), error: { code: 402, message: 'Insufficient credits' } }), 'billing', 'fatal'],
  [failure(429, 'Provider returned error', { metadata: { raw: 'Limited upstream' } }), 'Limited upstream', 'transient'],
  [() => Response.json([{ error: { message: 'No such model' } }], { status: 404 }), '404: No such model.', 'fatal'],
])('a failure of a chat server names its cause (%#)', async (response, cause, kind) => {
  using server = serve(response);
  await expect(attempt(server, CHAT)).rejects.toMatchObject({
    message: expect.stringContaining(cause),
    diagnosis: { kind },
  });
});

test.each([
  [CHAT, [HELLO_CHUNK, { choices: [], usage: { prompt_tokens: 7, completion_tokens: 1 } }, '[DONE]']],
  [RESPONSES, [{ type: 'response.completed', response: { usage: { input_tokens: 7, output_tokens: 1 } } }]],
])('a reply of %s is complete at its last event, even if the stream stays open', async (name, events) => {
  using server = serve(() => new Response(new ReadableStream({ start: (out) => out.enqueue(eventsOf(events)) })));
  const { spent } = await ask(modelAt(server, name));
  expect(spent).toMatchObject([{ tokens: { input_tokens: 7 } }]);
  expect(server.bodies).toHaveLength(1);
});

test('a reply without token counts has an unknown cost', async () => {
  using server = serve();
  const catalog = new Catalog(new Map([[CHAT, { input: 1, output: 1 }]]));
  const { spent } = await ask(modelAt(server, CHAT, {}, catalog));
  expect(spent.map((spend) => catalog.costOf(spend))).toEqual([undefined]);
});

test('calls without ids or indexes stay apart', async () => {
  const tool_calls = ['a', 'b'].map((of) => ({ function: { name: 'List', arguments: JSON.stringify({ of }) } }));
  using server = serve(stream(chunk({ tool_calls }, 'stop')));
  const { message } = await ask(modelAt(server, CHAT));
  expect(message).toMatchObject({ stop_reason: 'tool_use', content: [{ input: { of: 'a' } }, { input: { of: 'b' } }] });
});

test.each([
  ['The `reasoning_content` in the thinking mode must be passed back to the API.', [' ', 'Hm.']],
  ["'messages.4' : property 'reasoning_content' is unsupported", [undefined, undefined]],
])('earlier replies are adapted for good after: %s', async (message, reasoning) => {
  using server = serve(failure(400, message));
  const thought = { type: 'thinking', thinking: 'Hm.', signature: '', origin: 'openai-compatible@localhost' };
  const step = (...blocks) => [
    { role: 'assistant', content: blocks },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: blocks.at(-1).id, content: 'Listed.' }] },
  ];
  const messages = [HELLO, ...step(toolUse('List', {})), ...step(thought, toolUse('List', {}))];
  const model = modelAt(server, CHAT);
  await ask(model, { messages });
  await ask(model, { messages });
  const sent = server.bodies.map((body) =>
    body.messages.filter(({ role }) => role === 'assistant').map(({ reasoning_content }) => reasoning_content),
  );
  expect(sent).toEqual([[undefined, 'Hm.'], reasoning, reasoning]);
});
