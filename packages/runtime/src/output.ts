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
import { Denial } from './approval.ts';
import type { CallResult } from './types.ts';

/** A tool that truncates its own output may add a few lines to it. */
const MARGIN = 2000;
const MAX_SAVED_LENGTH = 50_000_000;
const ASK_FOR_LESS = 'Ask for less to see the rest.';

export function failure(error: unknown, toolName: string): CallResult {
  const message = isToolError(error) ? error.message : `${toolName} failed unexpectedly: ${messageOf(error)}`;
  const content = truncateMiddle(message.trim() || `${toolName} failed.`, ASK_FOR_LESS).toWellFormed();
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
  const bounded =
    whole.length > OUTPUT_LIMIT + MARGIN ? truncateMiddle(whole, await saveToFile(whole, context)) : whole;
  const text = bounded.trim() ? bounded.toWellFormed() : undefined;
  const caption: ContentPart[] = text ? [{ type: 'text', text }] : [];
  const content = images.length ? [...caption, ...images] : (text ?? '(no output)');
  return { ...result, content, isError: result.isError === true };
}

async function saveToFile(text: string, { files, tempDir }: ToolContext): Promise<string> {
  if (text.length > MAX_SAVED_LENGTH) return ASK_FOR_LESS;
  const file = `${tempDir}/result-${crypto.randomUUID().slice(0, 8)}.txt`;
  try {
    await files.write(file, text.toWellFormed());
    return `The whole text is in ${file}: read or search it.`;
  } catch {
    return ASK_FOR_LESS;
  }
}
