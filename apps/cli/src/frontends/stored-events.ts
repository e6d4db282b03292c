import type { Message } from '@helve/model';
import { resultText, withoutNotes } from '../agent/conversation/blocks.ts';
import type { AgentEvent } from '../agent/events.ts';

/** A stored conversation as the events that would show it. Results are plain text, because their data is not stored. */
export function* storedEvents(messages: readonly Message[]): Generator<AgentEvent | { type: 'prompt'; text: string }> {
  for (const { role, content } of messages) {
    for (const block of content) {
      if (block.type === 'text' && role === 'assistant') yield { type: 'text', text: block.text };
      else if (block.type === 'text') {
        const text = withoutNotes(block.text).trim();
        if (text) yield { type: 'prompt', text };
      } else if (block.type === 'thinking') yield { type: 'thinking', text: block.thinking };
      else if (block.type === 'tool_use') yield { type: 'call', id: block.id, name: block.name, input: block.input };
      else if (block.type === 'tool_result') {
        const result = { content: resultText(block), isError: block.is_error ?? false };
        yield { type: 'result', id: block.tool_use_id, result, denied: false };
      }
    }
  }
}
