import { count, Output, type ToolView } from '@helve/ui';
import type { ToolSearchData, ToolSearchInput } from './types.ts';

/** How a call of `ToolSearch` looks in a terminal. */
export const toolSearchView: ToolView<ToolSearchInput, ToolSearchData> = {
  subject: ({ query }) => query,
  summary: ({ names }) => `loaded ${count(names.length, 'tool')}`,
  Result: ({ text, expanded }) => expanded && <Output text={text} />,
};
