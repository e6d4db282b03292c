import type { ContentBlockParam, MessageParam } from '@anthropic-ai/sdk/resources/messages';

export const CACHE_MARK = { cache_control: { type: 'ephemeral' } } as const;

/**
 * Marks the end of this request and the end of the one before. The API looks back only 20 blocks from a mark
 * for a cached prefix, and one reply with many calls can be longer than that.
 */
export function markForCaching(messages: readonly MessageParam[]): MessageParam[] {
  const marked = [...messages];
  for (const index of [marked.length - 1, marked.length - 3]) {
    const message = marked[index];
    if (message?.role !== 'user' || typeof message.content === 'string') continue;
    const last = { ...message.content.at(-1), ...CACHE_MARK } as ContentBlockParam;
    marked[index] = { ...message, content: message.content.with(-1, last) };
  }
  return marked;
}
