import type { Tool } from '@helve/core';
import type { AssistantMessage, Block } from '@helve/model';
import { replyText } from './conversation/blocks.ts';
import { UserError } from './errors.ts';
import { isCutOff } from './reply.ts';
import { hasTextCall } from './text-call.ts';

/** What to tell a model whose reply is not usable, and how many times in a row before the turn fails. */
const REMINDERS = {
  empty: {
    times: 1,
    note: 'Your reply was empty. Continue the work, or say that it is done.',
    failure: 'The model keeps sending empty replies. Try again, or try another --model.',
  },
  cutOff: {
    times: 3,
    note: 'Your reply was cut off. Continue from exactly where it stopped.',
    failure:
      'The replies keep being cut off at the output limit. Ask for less, or raise maxOutputTokens in the settings.',
  },
  invalid: {
    times: 2,
    note: "Your last reply did not match a tool's schema, so it was discarded and none of its calls ran. Try again.",
    failure: "The model's replies keep failing the server's schema check. Try again, or try another --model.",
  },
  textCall: {
    times: 2,
    note: 'You wrote a tool call as text, so it did not run. Make a real tool call, or answer without one.',
    failure:
      "The model keeps writing tool calls as text. Use a model that supports tools, and check the server's chat template (llama.cpp needs --jinja).",
  },
};

export type ReplyProblem = keyof typeof REMINDERS;

/** Why a reply without calls is not a final answer. Undefined if it is one. */
export function problemOf(
  message: AssistantMessage,
  content: Block[],
  tools: readonly Tool[],
): ReplyProblem | undefined {
  if (message.stop_reason === 'schema_enforcement_failed') return 'invalid';
  if (isCutOff(message)) return 'cutOff';
  if (!content.length) return 'empty';
  return hasTextCall(replyText(content), tools) ? 'textCall' : undefined;
}

export const reminderFor = (problem: ReplyProblem): string => REMINDERS[problem].note;

export function failIfRepeated(problem: ReplyProblem, inARow: number): void {
  if (inARow > REMINDERS[problem].times) throw new UserError(REMINDERS[problem].failure);
}
