import type { ToolContext } from '@helve/core';
import { z } from 'zod';

export const inputSchema = z.strictObject({
  skill: z.string(),
  args: z.string().optional(),
});

/** The input of `Skill`. */
export type SkillInput = z.infer<typeof inputSchema>;

/** Instructions for one kind of task, which the model loads when it needs them. */
export interface Skill {
  name: string;
  /** What the skill does and when to use it. The model sees only this and the name until it calls the tool. */
  description: string;
  /** Returns the instructions. `args` is the text that the model passed, or an empty string. */
  load(args: string, context: ToolContext): string | Promise<string>;
}

/** The data of the result: the skill that was loaded. */
export interface SkillData {
  name: string;
}
