import type { ContentPart, ToolContext, ToolResult } from '@helve/core';
import { OUTPUT_LIMIT } from '@helve/core';
import { parseJson } from '@helve/system';
import { z } from 'zod';
import { imagePart } from './image.ts';
import { markIntegers, unmarkIntegers, withoutMarkers } from './integers.ts';
import { MAX_DATA_LENGTH, MAX_IMAGES } from './limits.ts';
import type { RemoteResult } from './session.ts';

type Block = Extract<ContentPart, { type: 'text' }> | { type: 'unchecked image'; base64: string };

const text = (value: string) => ({ type: 'text' as const, text: value });
const image = (base64: string): Block => ({ type: 'unchecked image', base64 });
const binary = (base64: string, mimeType?: string | null): Block =>
  mimeType?.startsWith('image/')
    ? image(base64)
    : text(`[Left out: ${Buffer.byteLength(base64, 'base64')} bytes of ${mimeType ?? 'binary data'}.]`);

const optional = z.string().nullish();

/** Converts each kind of content block to what is sent to the model. */
const blockSchema = z
  .union([
    z.object({ type: z.literal('text'), text: z.string() }).transform((block) => text(block.text)),
    z.object({ type: z.literal('image'), data: z.string() }).transform(({ data }) => image(data)),
    z.object({ data: z.string(), mimeType: optional }).transform(({ data, mimeType }) => binary(data, mimeType)),
    z
      .object({ resource: z.object({ uri: z.string(), text: z.string() }) })
      .transform(({ resource }) => text(`[Resource ${resource.uri}]\n${resource.text}`)),
    z
      .object({ resource: z.object({ blob: z.string(), mimeType: optional }) })
      .transform(({ resource }) => binary(resource.blob, resource.mimeType)),
    z
      .object({ type: z.literal('resource_link'), uri: z.string(), name: optional, description: optional })
      .transform(({ uri, name, description }) => text(`[Link to ${uri}] ${description ?? name ?? ''}`)),
  ])
  .catch(text('[Left out: content of an unknown kind.]'));

/** Converts a server's result to a tool result. The runtime limits the length of its text. */
export async function toToolResult(result: RemoteResult, context: ToolContext): Promise<ToolResult> {
  const { content, structuredContent, isError } = result;
  const parts = await partsOf(content ?? [], context);
  const json = structuredContent == null ? '' : JSON.stringify(structuredContent);
  if (
    json &&
    (parts.length === 0 || (json.length <= OUTPUT_LIMIT && hasValuesMissingFrom(content, structuredContent)))
  ) {
    parts.push(text(unmarkIntegers(json)));
  }
  return {
    content: parts,
    ...(json && json.length <= MAX_DATA_LENGTH && { data: JSON.parse(withoutMarkers(json)) }),
    isError: isError === true,
  };
}

/** The text of a prompt's or a resource's content. */
export const textOfBlocks = (content: unknown[]): string =>
  content
    .map((each) => blockSchema.parse(each))
    .map((block) => (block.type === 'text' ? block.text : '[Left out: an image.]'))
    .join('\n');

async function partsOf(content: unknown[], context: ToolContext): Promise<ContentPart[]> {
  const parts: ContentPart[] = [];
  let images = 0;
  for (const block of content.map((each) => blockSchema.parse(each))) {
    if (block.type === 'text') parts.push(block);
    else if (++images <= MAX_IMAGES) parts.push(await imagePart(block.base64, context));
  }
  if (images > MAX_IMAGES) parts.push(text(`[Left out: ${images - MAX_IMAGES} more images.]`));
  return parts.filter((part) => part.type !== 'text' || part.text.trim());
}

/** Most servers repeat their structured result as text. Some only summarise it, and then the model needs both. */
function hasValuesMissingFrom(content: unknown, structured: unknown): boolean {
  const textValues = new Set(
    leavesOf(content).flatMap((leaf) => [leaf, ...leavesOf(parseJson(markIntegers(leaf)) ?? null)]),
  );
  return leavesOf(structured).some((leaf) => !textValues.has(leaf));
}

const leavesOf = (value: unknown): string[] =>
  typeof value === 'object' ? Object.values(value ?? {}).flatMap(leavesOf) : [withoutMarkers(String(value))];
