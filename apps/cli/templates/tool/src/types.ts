import { z } from 'zod';

export const inputSchema = z.strictObject({
  file_path: z.string().min(1).describe('The file whose words to count'),
});

export type SampleInput = z.infer<typeof inputSchema>;

/** Plain JSON, for the view and for programs. */
export interface SampleData {
  words: number;
}
