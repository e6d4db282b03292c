import type { FileDiff } from '@helve/core';
import { z } from 'zod';

export const inputSchema = z.strictObject({
  pattern: z.string().min(1),
  replacement: z.string(),
  glob: z.string().min(1).describe('e.g. src/**/*.ts'),
  path: z.string().optional().describe('Folder to search'),
  mode: z.enum(['literal', 'word', 'regex']).default('literal'),
  dry_run: z.boolean().optional(),
});

export type ReplaceInput = z.infer<typeof inputSchema>;

/** The data of both the preview and the result. */
export interface ReplaceData {
  files: (FileDiff & { replacements: number })[];
  /** The sum over `files`. */
  replacements: number;
  isDryRun: boolean;
}
