import { buildTool, effect, type Tool } from '@helve/core';
import { NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { type EditData, type EditInput, inputSchema } from './types.ts';
import { dataOf, planEdit } from './utils.ts';

export type { EditData, EditInput } from './types.ts';

/** Replaces text in one file, and changes no byte outside the match. */
export const editTool: Tool<EditInput, EditData, EditData, typeof NAME> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  // The read effect is needed because errors quote the file.
  effects: ({ file_path }) => [effect.read(file_path), effect.write(file_path)],

  async validateInput(input, context) {
    await context.once(planEdit, input);
    return { ok: true };
  },

  async preview(input, context) {
    const plan = await context.once(planEdit, input);
    const data = await dataOf(plan);
    // The fingerprint excludes the diff, because a formatter may change nearby lines while the user decides.
    const fingerprint = `${plan.replacements} ${plan.change.realPath}`;
    return { text: data.diff, warnings: [data.warning ?? [], plan.change.notice ?? []].flat(), data, fingerprint };
  },

  async execute(input, context) {
    const plan = await context.once(planEdit, input);
    const data = await dataOf(plan);
    await context.files.apply([plan.change]);
    const where = plan.replacements === 1 ? 'at' : `in ${plan.replacements} places, the first at`;
    const summary = `Edited ${data.path} ${where} line ${plan.firstLine}.`;
    return { content: [summary, plan.change.notice].filter(Boolean).join('\n'), data };
  },
});
