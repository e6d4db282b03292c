import { count, Output, type ToolView } from '@helve/ui';
import type { GrepData, GrepInput } from './types.ts';

export const grepView: ToolView<GrepInput, GrepData> = {
  subject({ pattern, path, glob, type }, shorten) {
    const scope = [path && shorten(path), glob, type].filter(Boolean).join(', ');
    return scope ? `${pattern} in ${scope}` : pattern;
  },
  summary({ mode, shown, paths, nextOffset }) {
    if (shown === 0) return 'no matches';
    const found =
      mode === 'content' ? `${count(shown, 'line')} in ${count(paths.length, 'file')}` : count(shown, 'file');
    return nextOffset === undefined ? found : `${found}, and more`;
  },
  Result: ({ text, expanded }) => expanded && <Output text={text} />,
  question: 'Search here?',
};
