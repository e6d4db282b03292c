import { count, Output, type ToolView } from '@helve/ui';
import type { ToolSearchData, ToolSearchInput } from './types.ts';

export const toolSearchView: ToolView<ToolSearchInput, ToolSearchData> = {
  subject: ({ query }) => query,
  summary: ({ names }) => `loaded ${count(names.length, 'tool')}`,
  Result: ({ text, expanded }) => (expanded ? <Output text={text} /> : null),
};
