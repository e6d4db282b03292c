import { EventEmitter, on } from 'node:events';
import { buildTool, firstChars, messageOf, type Progress, type Tool } from '@helve/core';
import type { Progress as RemoteProgress } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { ServerConnection } from './connection.ts';
import { markArguments } from './integers.ts';
import { MAX_DESCRIPTION_LENGTH, MAX_SCHEMA_LENGTH } from './limits.ts';
import { toolNames } from './names.ts';
import { parameterHeaders } from './parameter-headers.ts';
import { toToolResult } from './result.ts';
import { normalizeSchema } from './schema.ts';
import { toSafeLine } from './text.ts';

// Annotations are ignored, because a server's claim that a tool is read-only must not grant any permission.
const listingSchema = z.object({
  name: z.string(),
  description: z.string().catch(''),
  inputSchema: z.unknown().optional(),
  execution: z.object({ taskSupport: z.string() }).optional().catch(undefined),
});
type Listing = z.output<typeof listingSchema>;

/** Converts a server's tool list. `skipped` gives the reason for each tool that could not be converted. */
export function toTools(
  listed: unknown[],
  prefix: string,
  server: ServerConnection,
): { tools: Tool[]; skipped: string[] } {
  const listings = new Map<string, Listing>();
  const skipped: string[] = [];
  for (const entry of listed) {
    const { data } = listingSchema.safeParse(entry);
    if (!data) skipped.push('A tool has no name.');
    else if (!listings.has(data.name)) listings.set(data.name, data);
  }
  const names = toolNames([...listings.keys()], prefix);
  const tools = [...listings.values()].flatMap((listing) => {
    try {
      return [toTool(listing, prefix + names.get(listing.name), server)];
    } catch (error) {
      skipped.push(toSafeLine(`${listing.name}: ${messageOf(error)}`));
      return [];
    }
  });
  return { tools, skipped };
}

function toTool(listing: Listing, name: string, server: ServerConnection): Tool {
  if (listing.execution?.taskSupport === 'required') throw new Error('It runs only as a task, which is not supported.');
  const { jsonSchema, restore } = normalizeSchema(listing.inputSchema);
  const json = JSON.stringify(jsonSchema, (_, value) => (typeof value === 'string' ? value.toWellFormed() : value));
  if (json.length > MAX_SCHEMA_LENGTH) throw new Error(`Its schema is over ${MAX_SCHEMA_LENGTH} characters.`);
  const tool = buildTool({
    name,
    description: firstChars(listing.description.trim() || `Calls ${name}.`, MAX_DESCRIPTION_LENGTH).toWellFormed(),
    // The server validates the input, because only it knows which JSON Schema draft it uses.
    inputSchema: z.looseObject({}),
    async *call(input, context) {
      const reports = new EventEmitter();
      const updates = on(reports, 'progress', { close: ['end'] }) as AsyncIterable<[RemoteProgress]>;
      const onprogress = (update: RemoteProgress): boolean => reports.emit('progress', update);
      const headers = Object.fromEntries(parameterHeaders(listing.inputSchema, restore(input)));
      const args = markArguments(restore(input), Object(listing.inputSchema));
      const result = server.call(listing.name, args, { signal: context.signal, onprogress, headers });
      void Promise.allSettled([result]).then(() => reports.emit('end'));
      for await (const [update] of updates) yield toProgress(update);
      return toToolResult(await result, context);
    },
  });
  return { ...tool, jsonSchema: JSON.parse(json) };
}

function toProgress({ progress, total, message }: RemoteProgress): Progress {
  const share = total ? `${Math.round((100 * progress) / total)}%` : '';
  return { message: toSafeLine(`${message ?? ''} ${share}`) || `Step ${progress}` };
}
