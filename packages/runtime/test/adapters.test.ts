import { describe, expect, test } from 'bun:test';
import { once } from 'node:events';
import { createAnthropic } from '@ai-sdk/anthropic';
import Anthropic from '@anthropic-ai/sdk';
import { buildTool, effect } from '@helve/core';
import { toAiSdkTools } from '@helve/runtime/ai-sdk';
import { toAnthropicTools } from '@helve/runtime/anthropic';
import { createHarness, startModelServer, toolUse } from '@helve/testkit';
import { generateText, isStepCount } from 'ai';
import { z } from 'zod';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const model = 'claude-sonnet-5-5';

const tool = (name, rest) =>
  buildTool({ name, description: name, inputSchema: z.object({ path: z.string() }), ...rest });
const tools = [
  tool('Save', {
    effects: ({ path }) => [effect.write(path)],
    execute: ({ path }, { files }) => files.write(path, 'saved').then(() => 'done'),
  }),
  tool('Load', {
    isReadOnly: true,
    effects: ({ path }) => [effect.read(path)],
    execute: ({ path }, { files }) => files.readText(path),
  }),
  tool('Draw', {
    isReadOnly: true,
    execute: () => ({ content: [{ type: 'image', mediaType: 'image/png', base64: PNG }] }),
  }),
];

const AGENTS = {
  async "the Anthropic SDK's tool runner"(runtime, baseURL, signal) {
    const client = new Anthropic({ baseURL, apiKey: 'dummy', authToken: null });
    const messages = [{ role: 'user', content: 'Go.' }];
    // The scripted server keeps no threads, so each request must hold the whole history.
    const params = { model, max_tokens: 100, messages, tools: toAnthropicTools(runtime), thread: false };
    return (await client.beta.messages.toolRunner(params, { signal })).content[0].text;
  },
  async 'the Vercel AI SDK'(runtime, url, abortSignal) {
    const provider = createAnthropic({ baseURL: `${url}/v1`, apiKey: 'dummy' });
    const options = { prompt: 'Go.', tools: toAiSdkTools(runtime), stopWhen: isStepCount(5), abortSignal };
    return (await generateText({ model: provider(model), ...options })).text;
  },
};

describe.each(Object.entries(AGENTS))('in %s', (_, runAgent) => {
  test('calls run in order, under the rules, with errors and images intact', async () => {
    await using harness = createHarness({ tools, permissions: { allow: ['Edit(allowed.txt)'] } });
    using server = await startModelServer();
    const answer = runAgent(harness.runtime, server.url);
    const first = await server.next();
    expect(first.request.tools[0]).toMatchObject({ name: 'Save', input_schema: { required: ['path'] } });
    first.reply([
      toolUse('Save', { path: 'allowed.txt' }),
      toolUse('Load', { path: 'allowed.txt' }),
      toolUse('Save', { path: 'other.txt' }),
      toolUse('Load', { path: 3 }),
      toolUse('Draw', { path: '' }),
    ]);
    const second = await server.next();
    expect(second.results.slice(0, 4)).toEqual([
      { text: 'done', isError: false },
      { text: 'saved', isError: false },
      { text: expect.stringContaining('needs approval'), isError: true },
      { text: expect.stringContaining('Load takes { path }'), isError: true },
    ]);
    const source = { type: 'base64', media_type: 'image/png', data: PNG };
    expect(second.request.messages.at(-1).content.at(-1).content).toEqual([{ type: 'image', source }]);
    expect(harness.workspace.exists('other.txt')).toBe(false);
    second.reply('Finished.');
    expect(await answer).toBe('Finished.');
  });

  test('an abort reaches a running tool', async () => {
    const abort = new AbortController();
    let heard = false;
    const waiting = tool('Wait', {
      async execute(_, { signal }) {
        setTimeout(() => abort.abort());
        await once(signal, 'abort');
        heard = true;
        return 'stopped';
      },
    });
    await using harness = createHarness({ tools: [waiting] });
    using server = await startModelServer({ respond: (exchange) => exchange.reply([toolUse('Wait', { path: '' })]) });
    await expect(runAgent(harness.runtime, server.url, abort.signal)).rejects.toThrow();
    expect(heard).toBe(true);
  });
});
