import { z } from 'zod';
import { MAX_CHOICES, MAX_QUESTIONS } from './constants.ts';

const questionSchema = z.object({
  question: z.string(),
  options: z
    .array(z.object({ label: z.string(), description: z.string().optional() }))
    .max(MAX_CHOICES)
    .optional(),
  multiSelect: z.boolean().optional(),
});

export const inputSchema = z.strictObject({
  ...questionSchema.partial().shape,
  // The default keeps `question` a string in `AskUserInput`, as programs expect, when only `questions` is sent.
  question: z.string().default(''),
  questions: z.array(questionSchema).max(MAX_QUESTIONS).optional(),
});

export type AskUserInput = z.infer<typeof inputSchema>;
export type AskedQuestion = z.infer<typeof questionSchema>;

export interface AskUserData {
  /** The chosen labels or the typed text, for all questions in order. Empty if the user declined. */
  answers: string[];
  /** With several questions, the answers to each. Those after one that was declined are not asked. */
  byQuestion?: { question: string; answers: string[] }[];
}
