import { z } from 'zod';
import { MAX_CONTEXT_LINES } from './constants.ts';

const wholeNumber = z.int().min(0);
const contextLines = wholeNumber.max(MAX_CONTEXT_LINES).optional();

export const inputSchema = z.strictObject({
  pattern: z.string().min(1),
  path: z.string().optional().describe('Default: the working folder'),
  glob: z.string().optional().describe('e.g. *.{ts,tsx}, src/** or !*.md'),
  type: z.string().optional().describe('File type, e.g. py'),
  output_mode: z.enum(['files_with_matches', 'content', 'count']).optional(),
  '-i': z.boolean().optional().describe('Ignore case'),
  '-n': z.boolean().optional().describe('Line numbers (default)'),
  '-A': contextLines,
  '-B': contextLines,
  '-C': contextLines,
  context: contextLines.describe('Same as -C'),
  head_limit: wholeNumber.optional(),
  offset: wholeNumber.optional(),
  multiline: z.boolean().optional().describe('A match, and a dot, may span lines'),
});

export type GrepInput = z.infer<typeof inputSchema>;

export interface GrepData {
  mode: NonNullable<GrepInput['output_mode']>;
  /** The lines of output, without the closing notices. */
  lines: string[];
  /** The number of results shown: matching lines in `content` mode, and files otherwise. */
  shown: number;
  /** The files that the results are in. */
  paths: string[];
  /** The offset of the next page, if there is one. */
  nextOffset?: number;
}
