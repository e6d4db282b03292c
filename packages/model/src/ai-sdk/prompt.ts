// Converts Helve's messages and tools to the AI SDK's.
import type {
  LanguageModelV4FilePart,
  LanguageModelV4FunctionTool,
  LanguageModelV4Message,
  LanguageModelV4TextPart,
  LanguageModelV4ToolResultPart,
  SharedV4ProviderOptions,
} from '@ai-sdk/provider';
import { isObject } from '@helve/system';
import type { Block, ImageBlock, TextBlock, ToolResultBlock, ToolSpec } from '../messages.ts';
import type { ProviderRequest } from '../types.ts';

type AssistantPart = Extract<LanguageModelV4Message, { role: 'assistant' }>['content'][number];
type UserPart = LanguageModelV4TextPart | LanguageModelV4FilePart;

export function promptOf({ system, messages }: ProviderRequest, hasImagesInResults: boolean): LanguageModelV4Message[] {
  const prompt: LanguageModelV4Message[] = [{ role: 'system', content: system }];
  const toolNames = new Map<string, string>();
  for (const { role, content } of messages) {
    for (const block of content) if (block.type === 'tool_use') toolNames.set(block.id, block.name);
    if (role === 'assistant') prompt.push({ role, content: content.flatMap(assistantParts) });
    else prompt.push(...userMessages(content, toolNames, hasImagesInResults));
  }
  return prompt;
}

function assistantParts(block: Block, index: number, blocks: Block[]): AssistantPart[] {
  const previous = blocks[index - 1];
  const source =
    block.type === 'thinking' ? block : previous?.type === 'thinking' && previous.describesNext && previous;
  const providerOptions = source ? (source.metadata as SharedV4ProviderOptions | undefined) : undefined;
  if (block.type === 'text') return [{ type: 'text', text: block.text, providerOptions }];
  if (block.type === 'tool_use')
    return [{ type: 'tool-call', toolCallId: block.id, toolName: block.name, input: block.input, providerOptions }];
  if (block.type === 'thinking' && !block.describesNext)
    return [{ type: 'reasoning', text: block.thinking, providerOptions }];
  return [];
}

function userMessages(
  content: Block[],
  toolNames: ReadonlyMap<string, string>,
  hasImagesInResults: boolean,
): LanguageModelV4Message[] {
  const results: LanguageModelV4ToolResultPart[] = [];
  const parts: UserPart[] = [];
  for (const block of content) {
    if (block.type === 'text') parts.push({ type: 'text', text: block.text });
    else if (block.type === 'image') parts.push(filePart(block));
    else if (block.type === 'tool_result') {
      const { text, images } = splitResult(block);
      const isInline = hasImagesInResults && images.length > 0;
      if (!isInline) parts.push(...images.map(filePart));
      results.push({
        type: 'tool-result',
        toolCallId: block.tool_use_id,
        toolName: toolNames.get(block.tool_use_id) ?? 'unnamed',
        output: isInline
          ? { type: 'content', value: [{ type: 'text', text }, ...images.map(filePart)] }
          : { type: 'text', value: text },
      });
    }
  }
  return [
    ...(results.length ? [{ role: 'tool' as const, content: results }] : []),
    ...(parts.length ? [{ role: 'user' as const, content: joinText(parts) }] : []),
  ];
}

/** These APIs have no error flag, so a failure is marked in the text. */
function splitResult({ content = '', is_error }: ToolResultBlock): { text: string; images: ImageBlock[] } {
  const blocks: (TextBlock | ImageBlock)[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  const images = blocks.filter((block) => block.type === 'image');
  const text = blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
  if (is_error && !text.startsWith('Error:')) return { text: `Error: ${text}`, images };
  return { text: text || (images.length ? 'The image follows.' : '(no output)'), images };
}

/** Some servers accept a list of parts only from a model that can see images. */
function joinText(parts: UserPart[]): UserPart[] {
  if (!parts.every((part) => part.type === 'text')) return parts;
  return [{ type: 'text', text: parts.map(({ text }) => text).join('\n\n') }];
}

const filePart = ({ source }: ImageBlock): LanguageModelV4FilePart => ({
  type: 'file',
  mediaType: source.media_type,
  data: { type: 'data', data: source.data },
});

export const toolOf = ({ name, description, input_schema }: ToolSpec): LanguageModelV4FunctionTool => ({
  type: 'function',
  name,
  description,
  inputSchema: { properties: {}, ...adaptSchema(input_schema) },
});

const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions'];
const SUBSCHEMAS = ['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf', 'not'];

/**
 * OpenAI refuses an array without `items`, and both it and Gemini lack `propertyNames`. The tool still validates its
 * input against the whole schema.
 */
function adaptSchema({ $schema, propertyNames, ...schema }: Record<string, unknown>): Record<string, unknown> {
  const adapt = (child: unknown): unknown =>
    Array.isArray(child) ? child.map(adapt) : isObject(child) ? adaptSchema(child) : child;
  for (const [keyword, value] of Object.entries(schema)) {
    if (SUBSCHEMAS.includes(keyword)) schema[keyword] = adapt(value);
    else if (SCHEMA_MAPS.includes(keyword) && isObject(value))
      schema[keyword] = Object.fromEntries(Object.entries(value).map(([name, child]) => [name, adapt(child)]));
  }
  return [schema.type].flat().includes('array') ? { items: {}, ...schema } : schema;
}
