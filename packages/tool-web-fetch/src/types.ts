import { z } from 'zod';

export const inputSchema = z.strictObject({
  url: z.string(),
  offset: z.int().min(0).optional().describe('Characters to skip'),
  prompt: z.string().optional().describe('Unused'),
});

/** The input of `WebFetch`. */
export type WebFetchInput = z.infer<typeof inputSchema>;

/** The data of the result. */
export interface WebFetchData {
  /** The URL that answered, after any redirects. */
  url: string;
  status: number;
  /** The size of the body, in bytes. */
  size: number;
  /** The characters of the text that are shown, with an exclusive end. */
  start: number;
  end: number;
  hasMore: boolean;
}
