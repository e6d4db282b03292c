import type { ContentBlock } from '../protocol.ts';
import { type Api, imageBlock, inputCounts, type Json, joinMessages, resultBlock } from './api.ts';

const PATH = /^\/v1beta\/models\/(.+):streamGenerateContent$/;

function blocksOf(part: Json): ContentBlock[] {
  const { text, thought, thoughtSignature: signature, inlineData, functionCall: call, functionResponse: result } = part;
  if (thought) return [{ type: 'thinking', thinking: text, signature }];
  if (inlineData) return [imageBlock(inlineData.mimeType, inlineData.data)];
  if (call) return [{ type: 'tool_use', id: call.id, name: call.name, input: call.args, signature }];
  if (!result) return [{ type: 'text', text }];
  return [
    resultBlock(result.id, [
      { type: 'text', text: result.response.content },
      ...(result.parts ?? []).flatMap(blocksOf),
    ]),
  ];
}

/** As in Gemini, a call arrives whole, and the signature of the thinking before it arrives with it. */
export const geminiApi: Api = {
  path: PATH,
  decode: ({ contents, systemInstruction, tools, generationConfig }, path) => ({
    model: PATH.exec(path)?.[1] ?? '',
    stream: true,
    max_tokens: generationConfig.maxOutputTokens,
    system: systemInstruction?.parts.flatMap(blocksOf),
    messages: joinMessages(
      contents.map(({ role, parts }: Json) => [role === 'model' ? 'assistant' : role, parts.flatMap(blocksOf)]),
    ),
    tools: tools?.[0].functionDeclarations.map(({ name, description, parametersJsonSchema: input_schema }: Json) => ({
      name,
      description,
      input_schema,
    })),
  }),
  encode() {
    let call: Json = {};
    let signature: string | undefined;
    let usage: Json = {};
    const chunk = (part: Json): Json[] => {
      const parts = [{ ...part, thoughtSignature: signature }];
      signature = undefined;
      return [{ candidates: [{ content: { role: 'model', parts } }] }];
    };
    return ({ type, message, content_block: block, delta, error, usage: counts }) => {
      usage = { ...usage, ...message?.usage, ...counts };
      if (type === 'error') return [{ error: { code: 500, status: 'INTERNAL', message: error.message } }];
      if (block) call = { id: block.id, name: block.name };
      if (delta?.type === 'signature_delta') signature = delta.signature;
      if (delta?.type === 'text_delta') return chunk({ text: delta.text });
      if (delta?.type === 'thinking_delta') return chunk({ text: delta.thinking, thought: true });
      if (delta?.type === 'input_json_delta')
        return chunk({ functionCall: { ...call, args: JSON.parse(delta.partial_json) } });
      if (type !== 'message_delta') return [];
      const finishReason = ({ max_tokens: 'MAX_TOKENS', refusal: 'SAFETY' } as Json)[delta.stop_reason] ?? 'STOP';
      const [promptTokenCount, cachedContentTokenCount] = inputCounts(usage);
      const usageMetadata = { promptTokenCount, cachedContentTokenCount, candidatesTokenCount: usage.output_tokens };
      return [{ candidates: [{ finishReason }], usageMetadata }];
    };
  },
};
