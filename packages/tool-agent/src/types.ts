import type { ToolContext } from '@helve/core';
import { z } from 'zod';

export const inputSchema = z.strictObject({
  description: z.string().describe('3 to 5 words'),
  prompt: z.string(),
  subagent_type: z.string().optional(),
  model: z.string().optional(),
  effort: z.string().optional(),
  run_in_background: z.boolean().optional(),
  isolation: z.string().optional(),
});

/** The input of `Agent`. */
export type AgentInput = z.infer<typeof inputSchema>;

/** A kind of subagent that the model can choose. Extend it with whatever `run` needs. */
export interface SubagentType {
  name: string;
  /** When the model should choose it. */
  description: string;
}

/** What the model asks of one subagent. */
export interface SubagentTask<Type extends SubagentType = SubagentType>
  extends Pick<AgentInput, 'description' | 'prompt' | 'model' | 'effort'> {
  type: Type;
}

/** The data of the result. */
export interface AgentData {
  /** How many tool calls the subagent made. */
  calls?: number;
  /** The tokens of all its requests and replies. */
  tokens?: number;
}

/** What `run` returns. */
export interface SubagentReport extends AgentData {
  /** Its final answer or, with `isError`, why there is none. */
  answer: string;
  isError?: boolean;
}

/** The options of `createAgentTool`. */
export interface AgentToolOptions<Type extends SubagentType = SubagentType> {
  /** The first is the default. */
  types: readonly Type[];
  /** Runs one subagent to its end. It must stop when `context.signal` aborts. */
  run(task: SubagentTask<Type>, context: ToolContext): Promise<SubagentReport>;
}
