import { buildTool, type Tool } from '@helve/core';
import { NAME, PLAN_IS_ABOVE } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { type ExitPlanModeData, type ExitPlanModeInput, inputSchema } from './types.ts';
import { describeDecision } from './utils.ts';
import { validateInput } from './validation.ts';

export type { ExitPlanModeData, ExitPlanModeInput } from './types.ts';

/** Shows a plan to the user, whose approval ends plan mode. Offer it only where the runtime has an `answer` callback. */
export const exitPlanModeTool: Tool<ExitPlanModeInput, ExitPlanModeData, unknown, typeof NAME> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  isReadOnly: true,
  validateInput,
  async execute({ plan = PLAN_IS_ABOVE }, { ask }) {
    const decision = await ask.plan(plan);
    return { content: describeDecision(decision), data: decision };
  },
});
