import type { Message } from '@helve/model';
import { count } from '@helve/ui';
import { withoutNotes } from '../../../agent/conversation/blocks.ts';
import { storedEvents } from '../../stored-events.ts';
import type { Transcript } from './transcript.ts';

/** A long conversation opens as quickly as a short one, since only its end is shown. */
const SHOWN_MESSAGES = 60;
const END = { type: 'end', ending: 'done' } as const;

/** Shows a stored conversation. */
export function replay(messages: readonly Message[], transcript: Transcript): void {
  const hidden = messages.length - SHOWN_MESSAGES;
  if (hidden > 0) transcript.notice(`… ${count(hidden, 'earlier message')}`);
  for (const event of storedEvents(messages.slice(-SHOWN_MESSAGES))) {
    if (event.type === 'prompt') {
      transcript.apply(END);
      transcript.prompt(event.text);
    } else if (event.type === 'text') transcript.apply({ ...event, text: `${withoutNotes(event.text).trim()}\n\n` });
    else transcript.apply(event);
  }
  transcript.apply(END);
}
