import { buildTool, effect, type Tool } from '@helve/core';
import { NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { grep } from './search.ts';
import { type GrepData, type GrepInput, inputSchema } from './types.ts';
import { validateInput } from './validation.ts';

export type { GrepData, GrepInput } from './types.ts';

/** Searches the contents of files, a page of results at a time. */
export const grepTool: Tool<GrepInput, GrepData, unknown, typeof NAME> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  isReadOnly: true,
  isConcurrencySafe: true,
  effects: ({ path }) => [effect.search(path || '.')],
  validateInput,
  execute: grep,
});
