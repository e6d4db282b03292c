import {
  type ContentPart,
  isToolError,
  messageOf,
  OUTPUT_LIMIT,
  type ToolContext,
  ToolError,
  type ToolResult,
  type ToolReturn,
  truncateMiddle,
} from '@helve/core';
import { Denial } from './consent.ts';
import type { CallResult } from './types.ts';

/** A tool that bounds its own output has room for a few lines around it. */
const SLACK = 2000;
const LARGEST_SPILL = 50_000_000;
const NARROW_IT = 'Ask for less to see the rest.';

export function failure(error: unknown, toolName: string): CallResult {
  const message = isToolError(error) ? error.message : `${toolName} failed unexpectedly: ${messageOf(error)}`;
  const content = truncateMiddle(message.trim() || `${toolName} failed.`, NARROW_IT).toWellFormed();
  return error instanceof Denial ? { content, isError: true, denied: true } : { content, isError: true };
}

/** Makes what a tool returned fit to send: never blank, well formed, and bounded, with the whole of it in a file. */
export async function finishResult(returned: ToolReturn, context: ToolContext): Promise<ToolResult> {
  const result = typeof returned === 'string' ? { content: returned } : returned;
  if (typeof result?.content !== 'string' && !Array.isArray(result?.content)) {
    throw new ToolError('The tool ran, but returned no content. It must return a string or { content }.');
  }
  const parts: ContentPart[] =
    typeof result.content === 'string' ? [{ type: 'text', text: result.content }] : result.content;
  const images = parts.filter((part) => part.type === 'image');
  const whole = parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
  const bounded = whole.length > OUTPUT_LIMIT + SLACK ? truncateMiddle(whole, await spill(whole, context)) : whole;
  const text = bounded.trim() ? bounded.toWellFormed() : undefined;
  const caption: ContentPart[] = text ? [{ type: 'text', text }] : [];
  const content = images.length ? [...caption, ...images] : (text ?? '(no output)');
  return { ...result, content, isError: result.isError === true };
}

async function spill(text: string, { files, tempDir }: ToolContext): Promise<string> {
  if (text.length > LARGEST_SPILL) return NARROW_IT;
  const file = `${tempDir}/result-${crypto.randomUUID().slice(0, 8)}.txt`;
  try {
    await files.write(file, text.toWellFormed());
    return `The whole text is in ${file}: read or search it.`;
  } catch {
    return NARROW_IT;
  }
}
