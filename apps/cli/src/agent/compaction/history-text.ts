import type { Block, Message } from '@helve/model';
import { isUsersText, resultText } from '../conversation/blocks.ts';

export interface HistoryEntry {
  text: string;
  /** A call or its result, which matters less to a summary than what was said. */
  isToolUse: boolean;
}

/** The history as plain text, so that it contains no block that a server could reject. */
export function entriesOf(messages: readonly Message[]): HistoryEntry[] {
  return messages.flatMap(({ role, content }) => content.flatMap((block) => entryOf(role, block) ?? []));
}

function entryOf(role: Message['role'], block: Block): HistoryEntry | undefined {
  if (block.type === 'tool_use')
    return { text: `[call] ${block.name} ${JSON.stringify(block.input)}`, isToolUse: true };
  if (block.type === 'tool_result')
    return { text: `[${block.is_error ? 'error' : 'result'}] ${resultText(block)}`, isToolUse: true };
  if (block.type !== 'text') return undefined;
  const { text } = block;
  const speaker = role === 'assistant' ? 'agent' : isUsersText(block) ? 'user' : 'note';
  return { text: `[${speaker}] ${text}`, isToolUse: false };
}
