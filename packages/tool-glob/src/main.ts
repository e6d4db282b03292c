import { buildTool, countThatFit, effect, quoteIfUnprintable, relativeIfInside, type Tool } from '@helve/core';
import { MAX_FILES, NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { type GlobData, type GlobInput, inputSchema } from './types.ts';
import { formatListing } from './utils.ts';
import { validateInput } from './validation.ts';

export type { GlobData, GlobInput } from './types.ts';

/** Lists the files whose names match a glob. */
export const globTool: Tool<GlobInput, GlobData, unknown, typeof NAME> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  isReadOnly: true,
  isConcurrencySafe: true,
  effects: ({ path }) => [effect.search(path || '.')],
  validateInput,
  async execute({ pattern, path }, { search, cwd }) {
    const found = await search.files({ glob: pattern, path: path || '.', limit: MAX_FILES });
    const paths = found.paths.map((file) => quoteIfUnprintable(relativeIfInside(cwd, file)));
    const data = { paths: paths.slice(0, countThatFit(paths)), total: found.total };
    return { content: formatListing(data, found.hasUnreadable), data };
  },
});
