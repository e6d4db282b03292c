import { count, Output, Prose, type ToolView } from '@helve/ui';
import type { ReadData, ReadInput } from './types.ts';

export const readView: ToolView<ReadInput, ReadData> = {
  subject: ({ file_path }, shorten) => shorten(file_path),
  summary: describe,
  Result: ({ text, expanded }) => expanded && <Output text={text} />,
  question: 'Read this?',
  Preview: ({ input }) => <Prose text={input.file_path} tone="strong" />,
};

function describe(data: ReadData): string {
  switch (data.kind) {
    case 'text': {
      const { firstLine, lines, totalLines, encoding } = data;
      const range = `lines ${firstLine}–${firstLine + lines - 1}${totalLines === undefined ? '' : ` of ${totalLines}`}`;
      const extent = lines === totalLines || lines === 0 ? count(lines, 'line') : range;
      return /^utf-?8$/i.test(encoding) ? extent : `${extent}, ${encoding}`;
    }
    case 'folder':
      return count(data.entries, 'entry', 'entries');
    case 'image':
      return `${data.width}×${data.height} image`;
    case 'pdf':
      return `${data.pages.length} of ${count(data.totalPages, 'page')}`;
    case 'binary':
      return `binary, ${count(data.size, 'byte')}`;
  }
}
