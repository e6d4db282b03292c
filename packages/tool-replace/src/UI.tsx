import { count, Diff, Output, Prose, type ToolView } from '@helve/ui';
import { Box } from 'ink';
import type { ReplaceData, ReplaceInput } from './types.ts';
import { combinedDiff } from './utils.ts';

const BRIEF_FILES = 6;

export const replaceView: ToolView<ReplaceInput, ReplaceData, ReplaceData> = {
  subject: ({ pattern, replacement, glob }) => `${pattern} → ${replacement || '(nothing)'} in ${glob}`,
  summary: (data) => (data.isDryRun ? `dry run: ${totalsOf(data)}` : totalsOf(data)),
  Result: ({ data, expanded }) =>
    expanded ? <Diff diff={combinedDiff(data)} /> : <Output text={countsOf(data)} limit={BRIEF_FILES} />,
  question: 'Make these replacements?',
  Preview: ({ data }) => (
    <Box flexDirection="column" gap={1}>
      <Box flexDirection="column">
        <Prose text={totalsOf(data)} tone="strong" />
        <Output text={countsOf(data)} limit={BRIEF_FILES} />
      </Box>
      <Diff diff={combinedDiff(data)} />
    </Box>
  ),
};

function totalsOf({ replacements, files }: ReplaceData): string {
  return `${count(replacements, 'place')} in ${count(files.length, 'file')}`;
}

function countsOf({ files }: ReplaceData): string {
  return files.map(({ path, replacements }) => `${path} (${replacements})`).join('\n');
}
