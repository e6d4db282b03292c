import type { Message } from '@anthropic-ai/sdk/resources/messages';
import { messageOf } from '@helve/core';
import { tokenCounts } from '../model/meter.ts';
import { resultBlock, runCalls } from './calls.ts';
import { Failure } from './errors.ts';
import type { AgentEvent, TurnEnding } from './events.ts';
import { readReply } from './reply.ts';
import { requestReply } from './request.ts';
import type { Work } from './work.ts';

/** What to tell a model that stopped with no call and no finished answer, and how many times in a row. */
const NUDGES = {
  empty: {
    times: 1,
    note: 'Your reply was empty. Go on with the work, or say that it is done.',
    failure: 'The model keeps sending empty replies. Try again, or try another --model.',
  },
  cut: {
    times: 3,
    note: 'Your reply was cut off. Go on from exactly where it stopped.',
    failure:
      'The replies keep being cut off at the output limit. Ask for less, or raise maxOutputTokens in the settings.',
  },
};
const CUT_STOPS = new Set<Message['stop_reason']>([
  'max_tokens',
  'model_context_window_exceeded',
  'pause_turn',
  'schema_enforcement_failed',
]);

/** The agent loop: asks the model and runs its calls until it answers without any. The prompt is already stored. */
export async function* runLoop(work: Work): AsyncGenerator<AgentEvent, TurnEnding> {
  const { runtime, conversation, signal, user } = work;
  const { context } = conversation;
  let nudges = 0;

  for (let turns = 0; ; turns++) {
    signal.throwIfAborted();
    if (turns === work.maxTurns) return 'max_turns';
    if (work.isOverBudget()) return 'max_budget';

    const reply = yield* requestReply(work);
    const { message } = reply;
    if (message.stop_reason === 'refusal') throw refusal(message);
    const { content, calls } = readReply(reply, (id) => context.hasCall(id));
    if (content.length)
      conversation.add({ type: 'reply', content, model: work.model.id, tokens: contextSize(message) });
    yield { type: 'reply', message: { ...message, content: content as Message['content'] } };

    if (calls.length) {
      yield* runCalls(runtime, calls, {
        signal,
        user,
        onResult: (id, result) => conversation.add({ type: 'result', block: resultBlock(id, result) }),
      });
      yield { type: 'results', message: { role: 'user', content: context.messages.at(-1)?.content ?? [] } };
      // A call that is too long to send whole would otherwise be paid for without end.
      const isStuck = CUT_STOPS.has(message.stop_reason) && calls.every(({ fault }) => fault);
      nudges = isStuck ? nudges + 1 : 0;
      if (nudges > NUDGES.cut.times) throw new Failure(NUDGES.cut.failure);
      continue;
    }

    const nudge = CUT_STOPS.has(message.stop_reason) ? NUDGES.cut : content.length ? undefined : NUDGES.empty;
    if (!nudge) return 'done';
    if (++nudges > nudge.times) throw new Failure(nudge.failure);
    conversation.add({ type: 'note', text: nudge.note });
  }
}

/** Ends a stream of events with exactly one `end`, whatever is thrown. */
export async function* withEnding(
  events: AsyncGenerator<AgentEvent, TurnEnding>,
  signal: AbortSignal,
): AsyncGenerator<AgentEvent> {
  let end: AgentEvent;
  try {
    end = { type: 'end', ending: yield* events };
  } catch (error) {
    end = signal.aborted
      ? { type: 'end', ending: 'interrupted' }
      : { type: 'end', ending: 'failed', error: messageOf(error) };
  }
  yield end;
}

/** Zero if the server does not count its input. */
function contextSize({ usage }: Message): number {
  const { output_tokens: output, ...inputs } = tokenCounts(usage);
  const input = Object.values(inputs).reduce((sum, count) => sum + count);
  return input && input + output;
}

function refusal({ stop_details }: Message): Failure {
  const why = stop_details?.explanation ? `: ${stop_details.explanation}` : '.';
  return new Failure(`The model refused to go on${why} Put the request another way, or start a new conversation.`);
}
