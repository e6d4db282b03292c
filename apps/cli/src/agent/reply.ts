import type { AssistantMessage, Block, Reply } from '@helve/model';
import { isThinking } from '@helve/model';
import { textBlock, wellFormed } from './conversation/blocks.ts';

export interface RequestedCall {
  id: string;
  name: string;
  input: unknown;
  /** Why it must not run. */
  problem?: string;
}

const CUT_SHORT =
  'This call was cut off before its input was complete, so it did not run. Send it again in smaller pieces.';
const NOT_JSON = 'The input of this call was not a valid JSON object, so it did not run. Send it again.';
const COMPLETE_REASONS = new Set<unknown>(['tool_use', 'end_turn', 'stop_sequence', 'pause_turn', null]);

const CUT_OFF_REASONS = new Set<unknown>(['max_tokens', 'model_context_window_exceeded', 'pause_turn']);

/** Whether the model stopped before it had finished. */
export const isCutOff = ({ stop_reason }: AssistantMessage): boolean => CUT_OFF_REASONS.has(stop_reason);

/** Returns a reply's calls, and its content in a form that the API accepts back. A reply with only thinking is empty. */
export function readReply(
  { message, brokenCalls }: Reply,
  isIdTaken: (id: string) => boolean,
): { content: Block[]; calls: RequestedCall[] } {
  // The API requires that such a reply is discarded.
  if (message.stop_reason === 'schema_enforcement_failed') return { content: [], calls: [] };
  const calls: RequestedCall[] = [];
  const isIncomplete = (block: Block): boolean =>
    block === message.content.at(-1) && !COMPLETE_REASONS.has(message.stop_reason);

  const content = message.content.flatMap((block): Block[] => {
    if (block.type === 'text') return block.text.trim() ? [textBlock(block.text)] : [];
    if (block.type === 'thinking' && isIncomplete(block) && !block.signature) return [];
    if (block.type !== 'tool_use') return [wellFormed(block)];
    // Some local servers repeat ids, or give none.
    const isUsable =
      /^[\w-]+$/.test(block.id ?? '') && !isIdTaken(block.id) && !calls.some(({ id }) => id === block.id);
    const id = isUsable ? block.id : `toolu_${crypto.randomUUID().replaceAll('-', '')}`;
    const problem = isIncomplete(block) ? CUT_SHORT : brokenCalls.has(block) ? NOT_JSON : undefined;
    const [name, input] = [block.name || 'unnamed', block.input ?? {}];
    calls.push({ id, name, input, problem });
    return [wellFormed({ type: 'tool_use', id, name, input })];
  });
  return { content: content.every(isThinking) ? [] : content, calls };
}
