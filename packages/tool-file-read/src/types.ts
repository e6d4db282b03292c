import { z } from 'zod';

export const inputSchema = z.strictObject({
  file_path: z.string().min(1),
  offset: z.int().min(0).optional().describe('First line, from 1'),
  limit: z.int().min(1).optional().describe('Number of lines'),
  pages: z.string().optional().describe('Of a PDF, e.g. 1-5,8'),
  encoding: z.string().optional().describe('Only to correct a guess'),
});

export type ReadInput = z.infer<typeof inputSchema>;

/** `path` is relative to the working folder if the file is inside it. */
export type ReadData = { path: string } & (
  | {
      kind: 'text';
      firstLine: number;
      /** How many lines are shown. */
      lines: number;
      /** Absent if the file is too large to count, and its end was not reached. */
      totalLines?: number;
      encoding: string;
    }
  | { kind: 'folder'; entries: number }
  | { kind: 'image'; mediaType: string; width: number; height: number; size: number; wasShrunk: boolean }
  | { kind: 'pdf'; pages: number[]; totalPages: number }
  | { kind: 'binary'; size: number }
);
