import { z } from 'zod';
import { DEFAULT_RESULTS, MAX_RESULTS } from './constants.ts';

export const inputSchema = z.strictObject({
  query: z.string().describe('Keywords, or "select:" and exact names separated by commas'),
  max_results: z.int().min(1).max(MAX_RESULTS).optional().describe(`For keywords. Default ${DEFAULT_RESULTS}`),
});

/** The input of `ToolSearch`. */
export type ToolSearchInput = z.infer<typeof inputSchema>;

/** The parts of a tool that keywords are looked up in. */
export interface SearchableTool {
  name: string;
  description: string;
}

/** The data of the result. */
export interface ToolSearchData {
  /** The tools to offer from the next request on. */
  names: string[];
}
