import { Diff, lineCounts, Prose, type ToolView } from '@helve/ui';
import type { EditData, EditInput } from './types.ts';

const BRIEF_ROWS = 20;

export const editView: ToolView<EditInput, EditData, EditData> = {
  subject: ({ file_path }, shorten) => shorten(file_path),
  summary: summarise,
  Result: ({ data, expanded }) => <Diff diff={data.diff} names={false} limit={expanded ? undefined : BRIEF_ROWS} />,
  question: 'Make this edit?',
  Preview: ({ data }) => (
    <>
      <Prose text={`${data.path} · ${summarise(data)}`} tone="strong" />
      <Diff diff={data.diff} names={false} />
    </>
  ),
};

function summarise(data: EditData): string {
  return data.replacements > 1 ? `${lineCounts(data)} in ${data.replacements} places` : lineCounts(data);
}
