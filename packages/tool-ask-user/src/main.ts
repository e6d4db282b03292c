import { buildTool, type Tool, type ToolReturn } from '@helve/core';
import { NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { type AskUserData, type AskUserInput, inputSchema } from './types.ts';
import { describeAnswers, questionsOf } from './utils.ts';
import { validateInput } from './validation.ts';

export type { AskUserData, AskUserInput } from './types.ts';

/** Asks the user a question. Offer it only where the runtime has an `answer` callback. */
export const askUserTool: Tool<AskUserInput, AskUserData, unknown, typeof NAME> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  isReadOnly: true,
  validateInput,
  async execute(input, { ask }): Promise<ToolReturn<AskUserData>> {
    const questions = questionsOf(input);
    const byQuestion = [];
    for (const { question, options, multiSelect } of questions) {
      const answers = (await ask.question({ text: question, choices: options, multiple: multiSelect })) ?? [];
      byQuestion.push({ question, answers });
      if (answers.length === 0) break;
    }
    const answers = byQuestion.flatMap((each) => each.answers);
    if (questions.length === 1) return { content: describeAnswers(answers), data: { answers } };
    const content = byQuestion.map((each) => `${each.question}\n${describeAnswers(each.answers)}`).join('\n\n');
    return { content, data: { answers, byQuestion } };
  },
});
