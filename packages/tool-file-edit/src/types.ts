import type { FileDiff } from '@helve/core';
import { z } from 'zod';

export const inputSchema = z.strictObject({
  file_path: z.string().min(1),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

export type EditInput = z.infer<typeof inputSchema>;

/** The data of both the preview and the result. */
export interface EditData extends FileDiff {
  replacements: number;
}
