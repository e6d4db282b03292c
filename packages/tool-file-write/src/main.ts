import { buildTool, effect, type Tool } from '@helve/core';
import { NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { inputSchema, type WriteData, type WriteInput } from './types.ts';
import { dataOf, planWrite, summaryOf } from './utils.ts';

export type { WriteData, WriteInput } from './types.ts';

/** Creates a file, or replaces one whose current content the model has read. */
export const writeTool: Tool<WriteInput, WriteData, WriteData, typeof NAME> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  effects: ({ file_path }) => [effect.write(file_path)],

  async validateInput(input, context) {
    await context.once(planWrite, input);
    return { ok: true };
  },

  async preview(input, context) {
    const plan = await context.once(planWrite, input);
    const data = await dataOf(plan);
    const text = data.diff || `${data.path} (${plan.isNew ? 'a new, empty file' : 'no change'})`;
    return { text, warnings: [data.warning ?? [], plan.change.notice ?? []].flat(), data };
  },

  async execute(input, context) {
    const plan = await context.once(planWrite, input);
    const data = await dataOf(plan);
    await context.files.apply([plan.change]);
    return { content: [summaryOf(plan, data), plan.change.notice].filter(Boolean).join('\n'), data };
  },
});
