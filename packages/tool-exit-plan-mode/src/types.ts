import type { PlanDecision } from '@helve/core';
import { z } from 'zod';

/** Other fields are dropped: some models send `allowedPrompts`, and a plan must not grant permissions. */
export const inputSchema = z.object({ plan: z.string().optional().describe('The whole plan, in Markdown') });

/** The input of `ExitPlanMode`. */
export type ExitPlanModeInput = z.infer<typeof inputSchema>;
/** The data of the result: the user's answer. */
export type ExitPlanModeData = PlanDecision;
