import type { AssistantMessage } from '@helve/model';
import { tokenCounts } from '@helve/model';
import { resultBlock, runCalls } from './calls.ts';
import { UserError } from './errors.ts';
import type { AgentEvent, TurnEnding } from './events.ts';
import { readReply } from './reply.ts';
import { requestReply } from './request.ts';
import type { TurnContext } from './turn-context.ts';

/** What to tell a model that stopped with no call and no finished answer, and how many times in a row. */
const REMINDERS = {
  empty: {
    times: 1,
    note: 'Your reply was empty. Continue the work, or say that it is done.',
    failure: 'The model keeps sending empty replies. Try again, or try another --model.',
  },
  cut: {
    times: 3,
    note: 'Your reply was cut off. Continue from exactly where it stopped.',
    failure:
      'The replies keep being cut off at the output limit. Ask for less, or raise maxOutputTokens in the settings.',
  },
};
const CUT_OFF_REASONS = new Set<AssistantMessage['stop_reason']>([
  'max_tokens',
  'model_context_window_exceeded',
  'pause_turn',
  'schema_enforcement_failed',
]);

/** The agent loop: asks the model and runs its calls until it answers without any. The prompt is already stored. */
export async function* runLoop(turn: TurnContext): AsyncGenerator<AgentEvent, TurnEnding> {
  const { scope, conversation, signal, user } = turn;
  const { context } = conversation;
  let reminders = 0;

  for (let replies = 0; ; replies++) {
    signal.throwIfAborted();
    if (replies === turn.maxTurns) return 'max_turns';
    if (turn.isOverBudget()) return 'max_budget';

    const reply = yield* requestReply(turn);
    const { message } = reply;
    if (message.stop_reason === 'refusal') throw refusal(message);
    const { content, calls } = readReply(reply, (id) => context.hasCall(id));
    if (content.length)
      conversation.add({ type: 'reply', content, model: turn.model.id, tokens: contextSize(message) });
    yield { type: 'reply', message: { ...message, content } };

    if (calls.length) {
      yield* runCalls(scope, calls, {
        signal,
        user,
        onResult: (id, result) => conversation.add({ type: 'result', block: resultBlock(id, result) }),
      });
      yield { type: 'results', message: { role: 'user', content: context.messages.at(-1)?.content ?? [] } };
      // Without this limit, a call that never fits in one reply would be requested and paid for forever.
      const isStuck = CUT_OFF_REASONS.has(message.stop_reason) && calls.every(({ problem }) => problem);
      reminders = isStuck ? reminders + 1 : 0;
      if (reminders > REMINDERS.cut.times) throw new UserError(REMINDERS.cut.failure);
      continue;
    }

    const reminder = CUT_OFF_REASONS.has(message.stop_reason)
      ? REMINDERS.cut
      : content.length
        ? undefined
        : REMINDERS.empty;
    if (!reminder) return 'done';
    if (++reminders > reminder.times) throw new UserError(reminder.failure);
    conversation.add({ type: 'note', text: reminder.note });
  }
}

/** Zero if the server does not count its input. */
function contextSize({ usage }: AssistantMessage): number {
  const { output_tokens: output, ...inputs } = tokenCounts(usage);
  const input = Object.values(inputs).reduce((sum, count) => sum + count);
  return input && input + output;
}

function refusal({ stop_details }: AssistantMessage): UserError {
  const why = stop_details?.explanation ? `: ${stop_details.explanation}` : '.';
  return new UserError(`The model refused to continue${why} Rephrase the request, or start a new conversation.`);
}
