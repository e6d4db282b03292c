import { count, Diff, lineCounts, Prose, type ToolView } from '@helve/ui';
import type { WriteData, WriteInput } from './types.ts';

/** The first lines are enough to identify a new file, but the user needs to see more of a change. */
const BRIEF_ROWS = { created: 8, replaced: 20 };

export const writeView: ToolView<WriteInput, WriteData, WriteData> = {
  subject: ({ file_path }, shorten) => shorten(file_path),
  summary: describe,
  Result: ({ data: { diff, isNew }, expanded }) => (
    <Diff diff={diff} names={false} limit={expanded ? undefined : BRIEF_ROWS[isNew ? 'created' : 'replaced']} />
  ),
  question: 'Write this file?',
  Preview: ({ data }) => (
    <>
      <Prose text={`${data.path} · ${describe(data)}`} tone="strong" />
      <Diff diff={data.diff} names={false} />
    </>
  ),
};

function describe(data: WriteData): string {
  return data.isNew ? `new, ${count(data.added, 'line')}` : lineCounts(data);
}
