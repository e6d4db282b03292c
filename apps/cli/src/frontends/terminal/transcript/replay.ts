import type { Message } from '@helve/model';
import { count } from '@helve/ui';
import { resultText, withoutNotes } from '../../../agent/conversation/blocks.ts';
import type { Transcript } from './transcript.tsx';

/** A long conversation opens as quickly as a short one, since only its end is shown. */
const SHOWN_MESSAGES = 60;
const END = { type: 'end', ending: 'done' } as const;

/** Shows a stored conversation. Results appear as plain text, because their structured data is not stored. */
export function replay(messages: readonly Message[], transcript: Transcript): void {
  const hidden = messages.length - SHOWN_MESSAGES;
  if (hidden > 0) transcript.notice(`… ${count(hidden, 'earlier message')}`);
  for (const { role, content } of messages.slice(-SHOWN_MESSAGES)) {
    for (const block of content) {
      if (block.type === 'text') {
        const text = withoutNotes(block.text).trim();
        if (role === 'assistant') transcript.apply({ type: 'text', text: `${text}\n\n` });
        else if (text) {
          transcript.apply(END);
          transcript.prompt(text);
        }
      } else if (block.type === 'tool_use') {
        transcript.apply({ type: 'call', id: block.id, name: block.name, input: block.input });
      } else if (block.type === 'tool_result') {
        const result = { content: resultText(block), isError: block.is_error ?? false };
        transcript.apply({ type: 'result', id: block.tool_use_id, result, denied: false });
      }
    }
  }
  transcript.apply(END);
}
