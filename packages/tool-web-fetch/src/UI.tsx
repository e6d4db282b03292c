import { count, Output, Prose, type ToolView } from '@helve/ui';
import type { WebFetchData, WebFetchInput } from './types.ts';

/** How a call of `WebFetch` looks in a terminal. */
export const webFetchView: ToolView<WebFetchInput, WebFetchData> = {
  subject: ({ url }) => url,
  summary({ status, start, end, hasMore }) {
    if (status >= 300) return `status ${status}`;
    return start === 0 && !hasMore ? count(end, 'character') : `characters ${start}–${end}`;
  },
  Result: ({ text, expanded }) => expanded && <Output text={text} />,
  question: 'Fetch this page?',
  Preview: ({ input }) => <Prose text={input.url} tone="strong" />,
};
