import { buildTool, type Tool } from '@helve/core';
import { NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { type AskUserData, type AskUserInput, inputSchema } from './types.ts';
import { describeAnswers } from './utils.ts';
import { validateInput } from './validation.ts';

export type { AskUserData, AskUserInput } from './types.ts';

/** Asks the user a question. Offer it only where the runtime has an `answer` callback. */
export const askUserTool: Tool<AskUserInput, AskUserData> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  isReadOnly: true,
  validateInput,
  async execute({ question, options, multiSelect }, { ask }) {
    const answers = (await ask.question({ text: question, choices: options, multiple: multiSelect })) ?? [];
    return { content: describeAnswers(answers), data: { answers } };
  },
});
