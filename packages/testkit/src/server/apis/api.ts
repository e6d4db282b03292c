import type { ContentBlock, ModelRequest } from '../protocol.ts';

/** JSON whose shape the API's own documentation gives. */
// biome-ignore lint/suspicious/noExplicitAny: A request that has another shape should fail the test that sent it.
export type Json = Record<string, any>;

/**
 * Translates between an API and the Messages API, in whose terms every test is written. `encode` is called once for
 * each reply. The function that it returns turns one event of the Messages API into the data of the API's own events.
 */
export interface Api {
  path: RegExp;
  decode(body: Json, path: string): ModelRequest;
  encode(): (event: Json) => (Json | string)[];
}

export const messagesApi: Api = {
  path: /^\/v1\/messages$/,
  decode: (body) => body as ModelRequest,
  encode: () => (event) => [event],
};

/** Joins adjacent messages of one role. */
export function joinMessages(turns: [role: string, blocks: ContentBlock[]][]): ModelRequest['messages'] {
  const messages: { role: string; content: ContentBlock[] }[] = [];
  for (const [role, blocks] of turns) {
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...blocks);
    else messages.push({ role, content: blocks });
  }
  return messages;
}

export const imageBlock = (media_type: string, data: string): ContentBlock => ({
  type: 'image',
  source: { type: 'base64', media_type, data },
});

/** These APIs have no error flag, so a result that starts with "Error:" is taken for a failure. */
export const resultBlock = (tool_use_id: string, content: ContentBlock[]): ContentBlock => ({
  type: 'tool_result',
  tool_use_id,
  content,
  is_error: String(content[0]?.text).startsWith('Error:'),
});

/** The input tokens with the cached ones included, and the cached ones. */
export function inputCounts({ input_tokens = 0, cache_read_input_tokens: cached = 0 }: Json): [number, number] {
  return [input_tokens + cached, cached];
}
