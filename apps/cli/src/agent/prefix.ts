import type { Tool } from '@helve/core';
import type { Prefix } from '@helve/model';
import { wellFormed } from './conversation/blocks.ts';
import type { Conversation } from './conversation/conversation.ts';

const lastOffered = new WeakMap<Conversation, string>();

export const describeTools = (tools: readonly Tool[]): Prefix['tools'] =>
  wellFormed(
    tools.map(({ name, description, jsonSchema }) => ({
      name,
      description,
      input_schema: jsonSchema,
      eager_input_streaming: true as const,
    })),
  );

/**
 * Replaces the conversation's prefix if it lacks one of these tools. A tool that the API refused is missing too, so
 * nothing is done until the tools differ from those of the last call.
 */
export function offerTools(conversation: Conversation, tools: Prefix['tools']): void {
  const { prefix } = conversation.context;
  const offered = JSON.stringify(tools);
  if (prefix && offered !== lastOffered.get(conversation) && !offersAll(prefix, tools))
    conversation.add({ type: 'prefix', system: prefix.system, tools });
  lastOffered.set(conversation, offered);
}

/**
 * Whether a stored prefix offers all these tools with their current inputs. Replacing the prefix loses the cache and
 * all signed thinking, so a changed description or a removed tool is not a reason to replace it.
 */
function offersAll(stored: Prefix, tools: Prefix['tools']): boolean {
  const shapeOf = (schema: unknown): string =>
    JSON.stringify(schema, (key, value) => (key === 'description' && typeof value === 'string' ? undefined : value));
  const shapes = new Map(stored.tools.map(({ name, input_schema }) => [name, shapeOf(input_schema)]));
  return tools.every(({ name, input_schema }) => shapes.get(name) === shapeOf(input_schema));
}
