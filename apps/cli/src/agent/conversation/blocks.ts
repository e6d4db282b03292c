import { type Block, isThinking, type Message, type TextBlock, type ToolResultBlock } from '@helve/model';

export const CHARACTERS_PER_TOKEN = 3;
const TOKENS_PER_IMAGE = 1600;
const NOTE_TAG = '<helve-note>';

export const textBlock = (text: string): TextBlock => ({ type: 'text', text: text.toWellFormed() });

/** Text from Helve, marked so that neither the model nor compaction mistakes it for the user's. */
export const noteBlock = (text: string): TextBlock =>
  textBlock(`${NOTE_TAG}\n${text.replaceAll('</helve-note>', '<\\/helve-note>')}\n</helve-note>`);

export const withoutNotes = (text: string): string => text.replace(/<helve-note>.*?<\/helve-note>/gs, '');

export const isUsersText = (block: Block): block is TextBlock =>
  block.type === 'text' && !block.text.startsWith(NOTE_TAG);

/** What the user typed, without the notes that were sent with it. */
export const requestText = (prompt: readonly Block[]): string =>
  withoutNotes(prompt.find(isUsersText)?.text ?? '').trimEnd();

export const replyText = (content: readonly Block[]): string =>
  content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');

export const errorResult = (id: string, text: string): ToolResultBlock => ({
  type: 'tool_result',
  tool_use_id: id,
  content: text,
  is_error: true,
});

export function resultText({ content = '' }: ToolResultBlock): string {
  if (typeof content === 'string') return content;
  return content.map((part) => (part.type === 'text' ? part.text : `[${part.type}]`)).join('\n');
}

/** A rough count that tends to be too high. The server's own count replaces it with each reply. */
export function estimateTokens(value: unknown): number {
  if (typeof value === 'string') return Math.ceil(Buffer.byteLength(value) / CHARACTERS_PER_TOKEN);
  if (typeof value !== 'object' || value === null) return 0;
  if (isImage(value)) return TOKENS_PER_IMAGE;
  return Object.values(value).reduce((sum: number, child) => sum + estimateTokens(child), 0);
}

const isImage = (block: object): boolean => 'type' in block && block.type === 'image' && 'source' in block;

export function hasItem(messages: readonly Message[], item: 'images' | 'thinking'): boolean {
  const hasImage = (block: Block): boolean =>
    isImage(block) || (block.type === 'tool_result' && Array.isArray(block.content) && block.content.some(isImage));
  return messages.some(({ content }) => content.some(item === 'images' ? hasImage : isThinking));
}

export function withoutItem(messages: readonly Message[], item: 'images' | 'thinking'): Message[] {
  return messages.map(({ role, content }) => ({
    role,
    content: item === 'images' ? content.map(withoutImages) : content.filter((block) => !isThinking(block)),
  }));
}

function withoutImages(block: Block): Block {
  const text = '[An image was taken out here: the server could not take it.]';
  if (isImage(block)) return noteBlock(text);
  if (block.type !== 'tool_result' || !Array.isArray(block.content)) return block;
  const placeholder = textBlock(text);
  return { ...block, content: block.content.map((part) => (isImage(part) ? placeholder : part)) };
}

/** A copy of plain JSON with no lone surrogate, which would make the API refuse every later request. */
export function wellFormed<Value>(value: Value): Value {
  if (typeof value === 'string') return value.toWellFormed() as Value;
  if (Array.isArray(value)) return value.map(wellFormed) as Value;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key.toWellFormed(), wellFormed(child)]),
  ) as Value;
}
