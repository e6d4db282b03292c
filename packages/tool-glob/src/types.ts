import { z } from 'zod';

export const inputSchema = z.strictObject({
  pattern: z.string().min(1),
  path: z.string().optional().describe('Default: the working folder'),
});

export type GlobInput = z.infer<typeof inputSchema>;

export interface GlobData {
  /** Relative to the working folder for files inside it, and absolute otherwise. */
  paths: string[];
  /** The number of matching files. It exceeds the length of `paths` if the list was truncated. */
  total: number;
}
