import { count, Output, type ToolView } from '@helve/ui';
import type { SampleData, SampleInput } from './types.ts';

export const sampleView: ToolView<SampleInput, SampleData> = {
  subject: ({ file_path }, shorten) => shorten(file_path),
  summary: ({ words }) => count(words, 'word'),
  Result: ({ text, expanded }) => (expanded ? <Output text={text} /> : null),
};
