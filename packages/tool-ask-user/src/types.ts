import { z } from 'zod';
import { MAX_CHOICES } from './constants.ts';

export const inputSchema = z.strictObject({
  question: z.string(),
  options: z
    .array(z.object({ label: z.string(), description: z.string().optional() }))
    .max(MAX_CHOICES)
    .optional(),
  multiSelect: z.boolean().optional(),
});

export type AskUserInput = z.infer<typeof inputSchema>;

export interface AskUserData {
  /** The chosen labels or the typed text. Empty if the user declined. */
  answers: string[];
}
