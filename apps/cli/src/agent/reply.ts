import type { ContentBlock, ContentBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Reply } from '../model/types.ts';
import { isThinking, textBlock, wellFormed } from './conversation/blocks.ts';

export interface RequestedCall {
  id: string;
  name: string;
  input: unknown;
  /** Why it must not run. */
  fault?: string;
}

const CUT_SHORT =
  'This call was cut off before its input was complete, so it did not run. Send it again in smaller pieces.';
const NOT_JSON = 'The input of this call was not a valid JSON object, so it did not run. Send it again.';
/** Some proxies end a whole reply with no reason. */
const WHOLE_STOPS = new Set<unknown>(['tool_use', 'end_turn', 'stop_sequence', 'pause_turn', null]);

/** A reply as it may go back to the API (none of it, if it only thought), and the calls in it. */
export function readReply(
  { message, brokenCalls }: Reply,
  isIdTaken: (id: string) => boolean,
): { content: ContentBlockParam[]; calls: RequestedCall[] } {
  const calls: RequestedCall[] = [];
  const isCut = (block: ContentBlock): boolean =>
    block === message.content.at(-1) && !WHOLE_STOPS.has(message.stop_reason);

  const content = message.content.flatMap((block): ContentBlockParam[] => {
    if (block.type === 'text') return block.text.trim() ? [textBlock(block.text)] : [];
    if (block.type === 'thinking' && isCut(block) && !block.signature) return [];
    if (block.type !== 'tool_use') return [wellFormed(block as ContentBlockParam)];
    // Some local servers repeat ids, or give none.
    const isUsable =
      /^[\w-]+$/.test(block.id ?? '') && !isIdTaken(block.id) && !calls.some(({ id }) => id === block.id);
    const id = isUsable ? block.id : `toolu_${crypto.randomUUID().replaceAll('-', '')}`;
    const fault = isCut(block) ? CUT_SHORT : brokenCalls.has(block) ? NOT_JSON : undefined;
    const [name, input] = [block.name || 'unnamed', block.input ?? {}];
    calls.push({ id, name, input, fault });
    return [wellFormed({ type: 'tool_use', id, name, input })];
  });
  return { content: content.every(isThinking) ? [] : content, calls };
}
