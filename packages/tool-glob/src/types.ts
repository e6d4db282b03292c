import { z } from 'zod';

export const inputSchema = z.strictObject({
  pattern: z.string().min(1),
  path: z.string().optional().describe('Folder to search. Default: the working folder'),
});

export type GlobInput = z.infer<typeof inputSchema>;

export interface GlobData {
  /** As shown to the model: from the working folder if inside it, else absolute. */
  paths: string[];
  /** How many files matched. It is more than `paths` holds when the list was cut. */
  total: number;
}
