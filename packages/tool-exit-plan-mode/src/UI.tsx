import { Markdown, Prose, type ToolView } from '@helve/ui';
import type { ExitPlanModeData, ExitPlanModeInput } from './types.ts';

/** How a call of `ExitPlanMode` looks in a terminal. */
export const exitPlanModeView: ToolView<ExitPlanModeInput, ExitPlanModeData> = {
  subject: ({ plan = '' }) => /[^\s#].*/.exec(plan)?.[0] ?? '',
  summary(decision) {
    if (decision.approved) return `approved, ${decision.mode} mode`;
    return decision.comment ? 'to be revised' : 'not approved';
  },
  // An approved plan stays in the transcript, for the user to check the work against.
  Result: ({ input, data, expanded }) => (
    <>
      {(data.approved || expanded) && input.plan && <Markdown text={input.plan.trim()} />}
      {!data.approved && data.comment && <Prose text={data.comment} tone="accent" />}
    </>
  ),
};
