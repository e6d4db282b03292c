import { buildTool, type Tool } from '@helve/core';
import { DEFAULT_RESULTS, NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { inputSchema, type SearchableTool, type ToolSearchData, type ToolSearchInput } from './types.ts';
import { describeResult, search, selectedNames } from './utils.ts';
import { validateInput } from './validation.ts';

export type { SearchableTool, ToolSearchData, ToolSearchInput } from './types.ts';
export { loadedToolNames } from './utils.ts';

/** Lets a model choose among the tools that `listTools` returns. The caller offers the chosen ones in later requests. */
export function createToolSearchTool(
  listTools: () => readonly SearchableTool[],
): Tool<ToolSearchInput, ToolSearchData, unknown, typeof NAME> {
  return buildTool({
    name: NAME,
    description: PROMPT,
    inputSchema,
    isReadOnly: true,
    validateInput,
    execute({ query, max_results = DEFAULT_RESULTS }) {
      const tools = listTools();
      const wanted = selectedNames(query) ?? search(tools, query.trim()).slice(0, max_results);
      const names = wanted.filter((name) => tools.some((tool) => tool.name === name));
      const unknown = wanted.filter((name) => !names.includes(name));
      return { content: describeResult(names, unknown), data: { names } };
    },
  });
}
