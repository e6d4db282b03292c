import { count, Output, type ToolView } from '@helve/ui';
import type { GlobData, GlobInput } from './types.ts';

export const globView: ToolView<GlobInput, GlobData> = {
  subject: ({ pattern, path }, shorten) => (path ? `${pattern} in ${shorten(path)}` : pattern),
  summary: ({ total }) => (total === 0 ? 'no files' : count(total, 'file')),
  Result: ({ text, expanded }) => expanded && <Output text={text} />,
  question: 'List these files?',
};
