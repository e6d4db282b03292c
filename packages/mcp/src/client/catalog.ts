import { firstChars, type Tool, truncateMiddle } from '@helve/core';
import { z } from 'zod';
import type { ServerConnection } from './connection.ts';
import { MAX_INSTRUCTIONS_LENGTH } from './limits.ts';
import { toolNames } from './names.ts';
import { textOfBlocks } from './result.ts';
import type { Listings } from './session.ts';
import { toSafeLine } from './text.ts';
import { toTools } from './tools.ts';

/** A prompt template that a server offers. */
export interface ServerPrompt {
  /** `mcp__server__prompt`, formed as a tool's name is. */
  name: string;
  description: string;
  arguments: { name: string; required: boolean }[];
  /** Returns the text of its messages, truncated as a tool's output is. */
  get(args: Record<string, string>, signal?: AbortSignal): Promise<string>;
}

/** What a server offers. All its text comes from the server, and is not to be trusted. */
export interface ServerCatalog {
  name: string;
  /** `mcp__server__`, with which the names of its tools and prompts start. */
  prefix: string;
  /** Empty if it has none. */
  instructions: string;
  tools: Tool[];
  prompts: ServerPrompt[];
  resources: { uri: string; name: string }[];
  /** Returns a resource's text, truncated as a tool's output is. The URI need not be listed. */
  readResource(uri: string, signal?: AbortSignal): Promise<string>;
}

const TRUNCATION_NOTE = 'The rest is not available.';

const line = z.string().transform(toSafeLine).catch('');
const promptSchema = z.object({
  name: z.string(),
  description: line,
  arguments: z.array(z.object({ name: z.string(), required: z.boolean().catch(false) })).catch([]),
});
const resourceSchema = z.object({ uri: z.string().refine((uri) => uri === toSafeLine(uri)), name: line });
const messagesSchema = z.object({ messages: z.array(z.object({ role: z.string(), content: z.unknown() })) });
const contentsSchema = z.object({ contents: z.array(z.unknown()) });

/** `skipped` gives the reason for each thing that is left out. */
export function toCatalog(
  name: string,
  prefix: string,
  listings: Listings,
  server: ServerConnection,
): { catalog: ServerCatalog; skipped: string[] } {
  const { tools, skipped } = toTools(listings.tools, prefix, server);
  const valid = <Item>(items: unknown[], schema: z.ZodType<Item>, problem: string): Item[] => {
    const parsed = items.flatMap((item) => schema.safeParse(item).data ?? []);
    if (parsed.length < items.length) skipped.push(problem);
    return parsed;
  };
  const prompts = valid(listings.prompts, promptSchema, 'A prompt has no name.');
  const promptNames = toolNames(
    prompts.map((prompt) => prompt.name),
    prefix,
  );
  const catalog: ServerCatalog = {
    name,
    prefix,
    instructions: firstChars(listings.instructions.trim(), MAX_INSTRUCTIONS_LENGTH).toWellFormed(),
    tools,
    prompts: prompts.map((prompt) => ({
      ...prompt,
      name: prefix + promptNames.get(prompt.name),
      async get(args, signal) {
        const request = { method: 'prompts/get', params: { name: prompt.name, arguments: args } };
        const { messages } = await server.request(request, messagesSchema, { signal });
        const texts = messages.map(
          ({ role, content }) => `${role === 'user' ? '' : 'Assistant: '}${textOfBlocks([content].flat())}`,
        );
        return truncateMiddle(texts.join('\n\n'), TRUNCATION_NOTE);
      },
    })),
    resources: valid(listings.resources, resourceSchema, 'A resource has no valid URI.'),
    async readResource(uri, signal) {
      const { contents } = await server.request({ method: 'resources/read', params: { uri } }, contentsSchema, {
        signal,
      });
      return truncateMiddle(textOfBlocks(contents.map((resource) => ({ resource }))), TRUNCATION_NOTE);
    },
  };
  return { catalog, skipped: [...skipped, ...listings.problems.map(toSafeLine)] };
}
