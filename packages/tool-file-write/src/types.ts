import type { FileDiff } from '@helve/core';
import { z } from 'zod';

export const inputSchema = z.strictObject({
  file_path: z.string().min(1),
  content: z.string(),
});

export type WriteInput = z.infer<typeof inputSchema>;

/** The data of both the preview and the result. */
export interface WriteData extends FileDiff {
  isNew: boolean;
}
