import { buildTool, effect } from '@helve/core';
import { NAME } from './constants.ts';
import { DESCRIPTION } from './prompt.ts';
import { type GrepData, inputSchema } from './types.ts';
import { grep } from './utils.ts';
import { validateInput } from './validation.ts';

export type { GrepData, GrepInput } from './types.ts';

export const grepTool = buildTool<typeof inputSchema, GrepData>({
  name: NAME,
  description: DESCRIPTION,
  inputSchema,
  isReadOnly: true,
  isConcurrencySafe: true,
  effects: ({ path }) => [effect.search(path || '.')],
  validateInput,
  execute: grep,
});
