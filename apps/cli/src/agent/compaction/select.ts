// Chooses the parts of the history that a compaction keeps verbatim.

import { truncateMiddle } from '@helve/core';
import type { Block, Message, TextBlock } from '@helve/model';
import { CHARACTERS_PER_TOKEN, estimateTokens, isUsersText, resultText, textBlock } from '../conversation/blocks.ts';

const MIN_TRUNCATED_LENGTH = 400;

/**
 * Keeps as many whole exchanges from the end as fit `room` tokens, and at least one, truncated if necessary.
 * The cut is always before a reply, so no call is separated from its result.
 */
export function splitHistory(messages: readonly Message[], room: number): { earlier: Message[]; latest: Message[] } {
  let start = messages.length;
  let size = 0;
  for (let index = messages.length - 1; index > 0; index--) {
    size += estimateTokens(messages[index]);
    if (messages[index]?.role !== 'assistant') continue;
    if (size > room && start < messages.length) break;
    start = index;
  }
  return { earlier: messages.slice(0, start), latest: truncateToFit(messages.slice(start), room) };
}

function truncateToFit(messages: Message[], room: number): Message[] {
  if (estimateTokens(messages) <= room) return messages;
  const share = room / messages.flatMap(({ content }) => content).length;
  const newest = messages.at(-1)?.content.at(-1);
  return messages.map(({ role, content }) => ({
    role,
    content: content.map((block) =>
      role === 'user' && block === newest && isUsersText(block) ? block : truncateBlock(block, share),
    ),
  }));
}

function truncateBlock(block: Block, tokens: number): Block {
  if (estimateTokens(block) <= tokens) return block;
  if (block.type === 'text') return textBlock(truncateToTokens(block.text, tokens));
  if (block.type === 'tool_result') return { ...block, content: truncateToTokens(resultText(block), tokens) };
  if (block.type !== 'tool_use') return block;
  const fields = Object.entries(block.input ?? {}).map(([key, value]) => [
    key,
    typeof value === 'string' ? truncateToTokens(value, tokens) : value,
  ]);
  return { ...block, input: Object.fromEntries(fields) };
}

/**
 * The user's requests. If they do not fit in `room` tokens, the long ones are truncated, and then the oldest requests
 * are dropped, except the first.
 */
export function keptRequests(
  messages: readonly Message[],
  room: number,
  { lastIsWhole }: { lastIsWhole: boolean },
): TextBlock[] {
  const requests = messages.flatMap(({ role, content }) => (role === 'user' ? content.filter(isUsersText) : []));
  if (estimateTokens(requests) <= room) return requests;
  const whole = lastIsWhole ? requests.splice(-1) : [];
  const [first, ...others] = requests.map(({ text }) =>
    textBlock(truncateToTokens(text, room / Math.min(requests.length, 4))),
  );
  let left = room - estimateTokens(first);
  const tooOld = others.findLastIndex((request) => {
    left -= estimateTokens(request);
    return left < 0;
  });
  return [...(first ? [first] : []), ...others.slice(tooOld + 1), ...whole];
}

/** Keeps the head and tail, in about this many tokens. */
export function truncateToTokens(text: string, tokens: number): string {
  const bytesPerCharacter = Buffer.byteLength(text) / Math.max(1, text.length);
  const limit = Math.max(MIN_TRUNCATED_LENGTH, Math.floor((tokens * CHARACTERS_PER_TOKEN) / bytesPerCharacter));
  return truncateMiddle(text, 'Cut to fit the context.', limit);
}
