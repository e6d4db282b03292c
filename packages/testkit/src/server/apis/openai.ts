import type { ContentBlock, ModelRequest } from '../protocol.ts';
import { type Api, imageBlock, inputCounts, type Json, joinMessages, resultBlock } from './api.ts';

function blocksOf(content: string | Json[] | null): ContentBlock[] {
  if (typeof content === 'string') return content ? [{ type: 'text', text: content }] : [];
  return (content ?? []).map(({ text, image_url: image }) => {
    const [, type, data = ''] = /^data:(.+?);base64,(.*)/s.exec(image?.url ?? image ?? '') ?? [];
    return type ? imageBlock(type, data) : { type: 'text', text };
  });
}

const callBlock = (id: string, { name, arguments: json }: Json): ContentBlock => ({
  type: 'tool_use',
  id,
  name,
  input: JSON.parse(json),
});

function requestOf(body: Json, turns: [string, ContentBlock[]][]): ModelRequest {
  const isSystem = ([role]: [string, unknown]): boolean => role === 'system' || role === 'developer';
  return {
    model: body.model,
    stream: true,
    max_tokens: body.max_tokens ?? body.max_output_tokens,
    system: turns.filter(isSystem).flatMap(([, blocks]) => blocks),
    messages: joinMessages(turns.filter((turn) => !isSystem(turn))),
    tools: body.tools?.map((tool: Json) => {
      const { name, description, parameters } = tool.function ?? tool;
      return { name, description, input_schema: parameters };
    }),
  };
}

export const chatCompletionsApi: Api = {
  path: /^\/v1\/chat\/completions$/,
  decode: (body) =>
    requestOf(
      body,
      body.messages.map(({ role, content, tool_call_id, tool_calls = [], reasoning_content: thinking }: Json) => {
        if (role === 'tool') return ['user', [resultBlock(tool_call_id, blocksOf(content))]];
        const calls = tool_calls.map((call: Json) => callBlock(call.id, call.function));
        return [role, [...(thinking ? [{ type: 'thinking', thinking }] : []), ...blocksOf(content), ...calls]];
      }),
    ),
  encode() {
    let index = -1;
    let usage: Json = {};
    const chunk = (delta: Json, finish_reason?: string): Json => ({ choices: [{ index: 0, delta, finish_reason }] });
    return ({ type, message, content_block: block, delta, error, usage: counts }) => {
      usage = { ...usage, ...message?.usage, ...counts };
      if (type === 'error') return [{ error }];
      if (type === 'message_start') return [chunk({ role: 'assistant' })];
      if (block?.type === 'tool_use')
        return [chunk({ tool_calls: [{ index: ++index, id: block.id, function: { name: block.name } }] })];
      if (delta?.type === 'text_delta') return [chunk({ content: delta.text })];
      if (delta?.type === 'thinking_delta') return [chunk({ reasoning_content: delta.thinking })];
      if (delta?.type === 'input_json_delta')
        return [chunk({ tool_calls: [{ index, function: { arguments: delta.partial_json } }] })];
      if (type !== 'message_delta') return [];
      const reasons: Json = { tool_use: 'tool_calls', max_tokens: 'length', refusal: 'content_filter' };
      const [prompt_tokens, cached_tokens] = inputCounts(usage);
      const total = { prompt_tokens, completion_tokens: usage.output_tokens, prompt_tokens_details: { cached_tokens } };
      return [chunk({}, reasons[delta.stop_reason] ?? 'stop'), { choices: [], usage: total }, '[DONE]'];
    };
  },
};

export const responsesApi: Api = {
  path: /^\/v1\/responses$/,
  decode: (body) =>
    requestOf(
      body,
      body.input.map((item: Json) => {
        if (item.type === 'function_call') return ['assistant', [callBlock(item.call_id, item)]];
        if (item.type === 'function_call_output') return ['user', [resultBlock(item.call_id, blocksOf(item.output))]];
        if (item.type !== 'reasoning') return [item.role, blocksOf(item.content)];
        return [
          'assistant',
          [{ type: 'thinking', thinking: item.summary[0]?.text, signature: item.encrypted_content }],
        ];
      }),
    ),
  encode() {
    let item: Json = {};
    let usage: Json = {};
    return ({ type, index: output_index, message, content_block: block, delta, error, usage: counts }) => {
      usage = { ...usage, ...message?.usage, ...counts };
      const event = (name: string, fields: Json): Json[] => [
        { type: `response.${name}`, output_index, item_id: item.id, ...fields },
      ];
      if (type === 'error') return [{ type, sequence_number: 0, error: { ...error, code: error.type } }];
      if (type === 'message_start')
        return event('created', { response: { id: message.id, created_at: 1, model: message.model } });
      if (block) {
        item = itemFor(block);
        return event('output_item.added', { item });
      }
      if (delta?.type === 'text_delta') return event('output_text.delta', { delta: delta.text });
      if (delta?.type === 'thinking_delta')
        return event('reasoning_summary_text.delta', { summary_index: 0, delta: delta.thinking });
      if (delta?.type === 'signature_delta') item.encrypted_content = delta.signature;
      if (delta?.type === 'input_json_delta') {
        item.arguments += delta.partial_json;
        return event('function_call_arguments.delta', { delta: delta.partial_json });
      }
      if (type === 'content_block_stop') return event('output_item.done', { item: { ...item, status: 'completed' } });
      if (type !== 'message_delta') return [];
      const reason = ({ max_tokens: 'max_output_tokens', refusal: 'content_filter' } as Json)[delta.stop_reason];
      const [input_tokens, cached_tokens] = inputCounts(usage);
      const total = { input_tokens, output_tokens: usage.output_tokens, input_tokens_details: { cached_tokens } };
      const response = { usage: total, incomplete_details: reason && { reason } };
      return event(reason ? 'incomplete' : 'completed', { response });
    };
  },
};

function itemFor({ type, id: call_id, name }: Json): Json {
  const id = crypto.randomUUID();
  if (type === 'tool_use') return { type: 'function_call', id, call_id, name, arguments: '' };
  return { type: type === 'thinking' ? 'reasoning' : 'message', id };
}
