// What survives a compaction word for word.
import type { ContentBlockParam, TextBlockParam } from '@anthropic-ai/sdk/resources/messages';
import { truncateMiddle } from '@helve/core';
import { CHARACTERS_PER_TOKEN, estimateTokens, isUsersText, resultText, textBlock } from '../conversation/blocks.ts';
import type { StoredMessage } from '../conversation/records.ts';

const SHORTEST_CLIP = 400;

/**
 * Keeps as many whole exchanges from the end as fit `room` tokens, and at least one, clipped if need be.
 * The cut is always before a reply, so no call is parted from its result.
 */
export function splitHistory(
  messages: readonly StoredMessage[],
  room: number,
): { earlier: StoredMessage[]; latest: StoredMessage[] } {
  let start = messages.length;
  let size = 0;
  for (let index = messages.length - 1; index > 0; index--) {
    size += estimateTokens(messages[index]);
    if (messages[index]?.role !== 'assistant') continue;
    if (size > room && start < messages.length) break;
    start = index;
  }
  return { earlier: messages.slice(0, start), latest: fitted(messages.slice(start), room) };
}

function fitted(messages: StoredMessage[], room: number): StoredMessage[] {
  if (estimateTokens(messages) <= room) return messages;
  const share = room / messages.flatMap(({ content }) => content).length;
  const newest = messages.at(-1)?.content.at(-1);
  return messages.map(({ role, content }) => ({
    role,
    content: content.map((block) =>
      role === 'user' && block === newest && isUsersText(block) ? block : clipBlock(block, share),
    ),
  }));
}

function clipBlock(block: ContentBlockParam, tokens: number): ContentBlockParam {
  if (estimateTokens(block) <= tokens) return block;
  if (block.type === 'text') return textBlock(clip(block.text, tokens));
  if (block.type === 'tool_result') return { ...block, content: clip(resultText(block), tokens) };
  if (block.type !== 'tool_use') return block;
  const fields = Object.entries(block.input ?? {}).map(([key, value]) => [
    key,
    typeof value === 'string' ? clip(value, tokens) : value,
  ]);
  return { ...block, input: Object.fromEntries(fields) };
}

/** The user's own words. If they do not all fit `room` tokens, the long ones are clipped, then the oldest but the first go. */
export function keptRequests(
  messages: readonly StoredMessage[],
  room: number,
  { lastIsWhole }: { lastIsWhole: boolean },
): TextBlockParam[] {
  const requests = messages.flatMap(({ role, content }) => (role === 'user' ? content.filter(isUsersText) : []));
  if (estimateTokens(requests) <= room) return requests;
  const whole = lastIsWhole ? requests.splice(-1) : [];
  const [first, ...others] = requests.map(({ text }) => textBlock(clip(text, room / Math.min(requests.length, 4))));
  let left = room - estimateTokens(first);
  const tooOld = others.findLastIndex((request) => {
    left -= estimateTokens(request);
    return left < 0;
  });
  return [...(first ? [first] : []), ...others.slice(tooOld + 1), ...whole];
}

/** Keeps the head and tail, in about this many tokens. */
export function clip(text: string, tokens: number): string {
  const bytesPerCharacter = Buffer.byteLength(text) / Math.max(1, text.length);
  const limit = Math.max(SHORTEST_CLIP, Math.floor((tokens * CHARACTERS_PER_TOKEN) / bytesPerCharacter));
  return truncateMiddle(text, 'Cut to fit the context.', limit);
}
