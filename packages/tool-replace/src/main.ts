import { buildTool, effect, type Tool } from '@helve/core';
import { NAME } from './constants.ts';
import { planReplace } from './plan.ts';
import { PROMPT } from './prompt.ts';
import { inputSchema, type ReplaceData, type ReplaceInput } from './types.ts';
import { combinedDiff, dataOf, diffWarningsOf, headlineOf, reportOf } from './utils.ts';

export type { ReplaceData, ReplaceInput } from './types.ts';

const isDryRun = ({ dry_run }: ReplaceInput): boolean => dry_run === true;

/** Replaces text across many files. All of them change, or none does. */
export const replaceTool: Tool<ReplaceInput, ReplaceData, ReplaceData, typeof NAME> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  isReadOnly: isDryRun,
  isConcurrencySafe: isDryRun,

  async effects(input, context) {
    const search = effect.search(input.path || '.');
    if (isDryRun(input)) return [search];
    // A planning error is ignored here. validateInput reports it after the permission check.
    const plan = await context.once(planReplace, input).catch(() => undefined);
    return [search, ...(plan?.files ?? []).map(({ change }) => effect.write(change.realPath))];
  },

  async validateInput(input, context) {
    await context.once(planReplace, input);
    return { ok: true };
  },

  async preview(input, context) {
    const plan = await context.once(planReplace, input);
    const data = await dataOf(plan, isDryRun(input));
    return {
      text: `${headlineOf(data)}\n${combinedDiff(data)}`,
      warnings: [...plan.warnings, ...diffWarningsOf(data)],
      data,
    };
  },

  async execute(input, context) {
    const plan = await context.once(planReplace, input);
    const data = await dataOf(plan, isDryRun(input));
    if (!data.isDryRun) await context.files.apply(plan.files.map(({ change }) => change));
    return { content: reportOf(plan, data), data };
  },
});
