import { textOf } from '@helve/core';
import { type Tool as AiTool, type JSONSchema7, jsonSchema, type ToolResultPart } from 'ai';
import type { CallResult, Runtime } from '../types.ts';

/**
 * A runtime's tools for the Vercel AI SDK. Every call goes through the whole pipeline. Your code gets the whole result
 * as the call's output, and the model gets its content.
 *
 * @example
 * await generateText({ model, prompt, tools: toAiSdkTools(runtime), stopWhen: isStepCount(20) });
 */
export function toAiSdkTools(runtime: Runtime): Record<string, AiTool<unknown, CallResult>> {
  return Object.fromEntries(
    runtime.tools.map(({ name, description, jsonSchema: schema }) => {
      const tool: AiTool<unknown, CallResult> = {
        description,
        // With no validator: the pipeline parses the input, and words the error.
        inputSchema: jsonSchema(schema as JSONSchema7),
        execute: (input, { toolCallId: id, abortSignal: signal }) => runtime.run({ name, input, id }, { signal }),
        toModelOutput: ({ output }) => toModelOutput(output),
      };
      return [name, tool];
    }),
  );
}

function toModelOutput({ content, isError }: CallResult): ToolResultPart['output'] {
  if (isError) return { type: 'error-text', value: textOf({ content }) };
  if (typeof content === 'string') return { type: 'text', value: content };
  return {
    type: 'content',
    value: content.map((part) =>
      part.type === 'text'
        ? part
        : { type: 'file', mediaType: part.mediaType, data: { type: 'data', data: part.base64 } },
    ),
  };
}
