import type { ContentBlockParam } from '@anthropic-ai/sdk/resources/messages';
import { isUsersText, resultText } from '../conversation/blocks.ts';
import type { StoredMessage } from '../conversation/records.ts';

export interface Passage {
  text: string;
  /** A call or its result, which matters less to a summary than what was said. */
  isToolWork: boolean;
}

/** The history as plain text, which holds nothing that a server could refuse. */
export function passagesOf(messages: readonly StoredMessage[]): Passage[] {
  return messages.flatMap(({ role, content }) => content.flatMap((block) => passageOf(role, block) ?? []));
}

function passageOf(role: StoredMessage['role'], block: ContentBlockParam): Passage | undefined {
  if (block.type === 'tool_use')
    return { text: `[call] ${block.name} ${JSON.stringify(block.input)}`, isToolWork: true };
  if (block.type === 'tool_result')
    return { text: `[${block.is_error ? 'error' : 'result'}] ${resultText(block)}`, isToolWork: true };
  if (block.type !== 'text') return undefined;
  const speaker = role === 'assistant' ? 'agent' : isUsersText({ ...block }) ? 'user' : 'note';
  return { text: `[${speaker}] ${block.text}`, isToolWork: false };
}
