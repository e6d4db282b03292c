import type { BetaRunnableTool } from '@anthropic-ai/sdk/lib/tools/BetaRunnableTool';
import { ToolError } from '@anthropic-ai/sdk/lib/tools/ToolError';
import type { BetaImageBlockParam, BetaTextBlockParam } from '@anthropic-ai/sdk/resources/beta';
import type { ContentPart } from '@helve/core';
import type { Runtime } from '../types.ts';

/**
 * A runtime's tools for the Anthropic SDK's tool runner. Every call goes through the whole pipeline.
 *
 * @example
 * await client.beta.messages.toolRunner({ model, max_tokens, messages, tools: toAnthropicTools(runtime) });
 */
export function toAnthropicTools(runtime: Runtime): BetaRunnableTool<unknown>[] {
  return runtime.tools.map(({ name, description, jsonSchema }) => ({
    type: 'custom',
    name,
    description,
    input_schema: jsonSchema,
    // The pipeline parses it, and words the error.
    parse: (input) => input,
    async run(input, context) {
      const signal = context?.signal ?? undefined;
      const { content, isError } = await runtime.run({ name, input, id: context?.toolUse.id }, { signal });
      const blocks = typeof content === 'string' ? content : content.map(toBlock);
      if (isError) throw new ToolError(blocks);
      return blocks;
    },
  }));
}

const toBlock = (part: ContentPart): BetaTextBlockParam | BetaImageBlockParam =>
  part.type === 'text'
    ? part
    : { type: 'image', source: { type: 'base64', media_type: part.mediaType, data: part.base64 } };
