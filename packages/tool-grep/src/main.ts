import { buildTool, effect, type Tool } from '@helve/core';
import { NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { grep } from './search.ts';
import { type GrepData, type GrepInput, inputSchema } from './types.ts';
import { validateInput } from './validation.ts';

export type { GrepData, GrepInput } from './types.ts';

type GrepTool = Tool<GrepInput, GrepData, unknown, typeof NAME>;

/** Creates a Grep tool. With `headings`, a result that has context lines names each file once. `data` is not affected. */
export function createGrepTool({ headings = false }: { headings?: boolean } = {}): GrepTool {
  return buildTool({
    name: NAME,
    description: PROMPT,
    inputSchema,
    isReadOnly: true,
    isConcurrencySafe: true,
    effects: ({ path }) => [effect.search(path || '.')],
    validateInput,
    execute: (input, context) => grep(input, context, { headings }),
  });
}

/** Searches the contents of files, a page of results at a time. */
export const grepTool: GrepTool = createGrepTool();
