import type { PlanDecision } from '@helve/core';

/** Words the decision for the model. */
export function describeDecision(decision: PlanDecision): string {
  if (decision.approved) return 'The user approved the plan. Carry it out now.';
  return decision.comment
    ? `The user wants the plan revised, so plan mode stays on. They said: ${decision.comment}`
    : 'The user did not approve the plan, so plan mode stays on. Stop, and wait for their next message.';
}
