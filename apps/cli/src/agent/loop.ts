import type { ToolResult } from '@helve/core';
import { type AssistantMessage, tokenCounts } from '@helve/model';
import { resultBlock, runCalls } from './calls.ts';
import { replyText } from './conversation/blocks.ts';
import { UserError } from './errors.ts';
import type { AgentEvent, TurnEnding } from './events.ts';
import { failIfRepeated, problemOf, reminderFor } from './reminders.ts';
import { RepetitionDetector, type Step } from './repetition.ts';
import { isCutOff, type RequestedCall, readReply } from './reply.ts';
import { requestReply } from './request.ts';
import type { TurnContext } from './turn-context.ts';

/** The agent loop: asks the model and runs its calls until it answers without any. The prompt is already stored. */
export async function* runLoop(turn: TurnContext): AsyncGenerator<AgentEvent, TurnEnding> {
  const { scope, conversation, signal } = turn;
  const { context } = conversation;
  const repetition = new RepetitionDetector();
  let unusableReplies = 0;
  let continuations = 0;

  for (let replies = 0; ; replies++) {
    signal.throwIfAborted();
    if (replies === turn.maxTurns) return 'max_turns';
    if (turn.isOverBudget()) return 'max_budget';
    if (turn.output?.hasFailed) return 'max_output_attempts';
    if (replies > 0) {
      turn.notes.flush(conversation, scope);
      if (turn.deliverSteering) yield* turn.deliverSteering();
    }

    const reply = yield* requestReply(turn);
    const { message } = reply;
    if (message.stop_reason === 'refusal') throw refusal(message);
    const { content, calls } = readReply(reply, (id) => context.hasCall(id));
    if (content.length)
      conversation.add({ type: 'reply', content, model: turn.model.id, tokens: contextSize(message) });
    yield { type: 'reply', message: { ...message, content } };

    if (calls.length) {
      const step = yield* runStep(turn, calls);
      if (turn.hooks?.takeStop(scope)) return 'done';
      // Without this limit, a call that never fits in one reply would be requested and paid for forever.
      const isStuck = isCutOff(message) && calls.every(({ problem }) => problem);
      unusableReplies = isStuck ? unusableReplies + 1 : 0;
      failIfRepeated('cutOff', unusableReplies);
      const warning = repetition.add(step);
      if (warning) conversation.add({ type: 'note', text: warning });
      if (!turn.output?.value) continue;
    }

    const problem = calls.length ? undefined : problemOf(message, content, scope.tools);
    if (problem) failIfRepeated(problem, ++unusableReplies);
    const note = problem
      ? reminderFor(problem)
      : (turn.output?.remind() ?? (await turn.hooks?.beforeStop(turn, replyText(content), continuations++)));
    if (!note) return 'done';
    // An answer that a Stop hook did not accept must be given again.
    if (turn.output?.value) turn.output.reset();
    conversation.add({ type: 'note', text: note });
  }
}

async function* runStep(turn: TurnContext, calls: readonly RequestedCall[]): AsyncGenerator<AgentEvent, Step> {
  const { scope, conversation, signal, user, events, hooks, hasSteering } = turn;
  const results: ToolResult[] = [];
  const accessed = new Set<string>();
  const startedAt = performance.now();
  yield* runCalls(scope, calls, {
    signal,
    user,
    events,
    hooks,
    hasSteering,
    onFileAccess: (path) => accessed.add(path),
    onResult(id, result) {
      results[calls.findIndex((call) => call.id === id)] = result;
      conversation.add({ type: 'result', block: resultBlock(id, result) });
    },
  });
  const durationMs = performance.now() - startedAt;
  yield { type: 'results', message: { role: 'user', content: conversation.context.messages.at(-1)?.content ?? [] } };
  turn.instructions.announceFor(accessed, conversation);
  return { calls, results, durationMs };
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
