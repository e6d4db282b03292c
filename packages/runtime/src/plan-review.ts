import { type PlanDecision, ToolError } from '@helve/core';
import { obtainAnswer } from './approval.ts';
import type { Call } from './call.ts';

const CHOICES = [
  { mode: 'auto', label: 'Yes, in auto mode', description: 'Edits and sandboxed commands run without asking' },
  { mode: 'default', label: 'Yes, with approvals', description: 'You approve edits and commands' },
] as const;

/**
 * The only way for a call to change its agent's mode. The tool supplies just the plan: the choices are worded here, and
 * the mode is set here from the user's answer.
 */
export async function reviewPlan(call: Call, markdown: string): Promise<PlanDecision> {
  const { scope, user } = call;
  if (scope.mode !== 'plan') throw new ToolError('Plan mode is off, so no plan needs approval. Go on with the work.');
  // A subagent that left plan mode would have more permission than its parent.
  if (scope.isSubagent) throw new ToolError('A subagent cannot end plan mode. Give the plan as your answer.');
  if (!user.answer)
    throw new ToolError('Nobody is here to approve the plan, so plan mode stays on. Give the plan as your answer.');
  const choices = CHOICES.map(({ label, description }) => ({ label, description }));
  const answer = (await obtainAnswer(call, { text: markdown, choices, isPlan: true }))?.join('\n');
  const chosen = CHOICES.find(({ label }) => label === answer);
  if (!chosen) return { approved: false, ...(answer && { comment: answer }) };
  scope.mode = chosen.mode;
  return { approved: true, mode: chosen.mode };
}
