import { type FileInfo, type LinePage, pluralize, type TextEncoding, type ToolContext } from '@helve/core';
import { DEFAULT_LINE_LIMIT, MAX_LINE_LENGTH, MAX_PAGE_LENGTH } from '../constants.ts';
import type { ReadInput } from '../types.ts';
import { formatSize, type ReadResult, withNotes } from '../utils.ts';

/** Returns undefined for a binary file. */
export async function readText(
  { path, realPath }: FileInfo,
  input: ReadInput,
  context: ToolContext,
): Promise<ReadResult | undefined> {
  const offset = input.offset || 1;
  const page = await context.files.readLines(realPath, {
    offset,
    limit: input.limit ?? DEFAULT_LINE_LIMIT,
    maxLineLength: input.limit === 1 ? MAX_PAGE_LENGTH : MAX_LINE_LENGTH,
    maxLength: MAX_PAGE_LENGTH,
    encoding: input.encoding || undefined,
    // With `limit: 1`, the line is shown as it is stored.
    foldBase64: /\.ipynb$/i.test(path) && input.limit !== 1,
  });
  if (!page) return undefined;

  const { lines, totalLines, encoding } = page;
  const numbered = lines.map(({ text, fullSize }, index) => {
    const cut = fullSize === undefined ? '' : `… [cut: the line is ${formatSize(fullSize)}]`;
    return `${offset + index}\t${text.replaceAll('\0', '␀')}${cut}`;
  });
  const hasTruncatedLine = lines.some(({ fullSize }) => fullSize !== undefined);
  return {
    content: withNotes(numbered.join('\n'), [
      positionNote(path, offset, page),
      hasTruncatedLine &&
        `For more of a cut line, use ${input.limit === 1 ? 'Grep or a command' : 'its offset with limit 1'}.`,
      lines.some(({ isFolded }) => isFolded) && 'Base64 is folded: the markers in brackets are not in the file.',
      encodingNote(encoding),
    ]),
    data: {
      kind: 'text',
      path,
      firstLine: offset,
      lines: lines.length,
      ...(totalLines !== undefined && { totalLines }),
      encoding: encoding.name,
    },
  };
}

function positionNote(path: string, offset: number, { lines, hasMore, totalLines }: LinePage): string | undefined {
  if (totalLines === 0) return `${path} is empty.`;
  if (lines.length === 0)
    return `${path} has ${pluralize(totalLines ?? 0, 'line')}, so offset ${offset} is past its end.`;
  const next = offset + lines.length;
  const total = totalLines === undefined ? '' : ` of ${totalLines}`;
  return hasMore ? `Lines ${offset}-${next - 1}${total}. Continue with offset ${next}.` : undefined;
}

function encodingNote({ name, certainty }: TextEncoding): string | undefined {
  switch (certainty) {
    case 'known':
      return name === 'UTF-8' ? undefined : `Encoding: ${name}.`;
    case 'guessed':
      return `Encoding: ${name}, a guess. If the text looks wrong, Read it again with \`encoding\`.`;
    case 'uncertain':
      return `Not valid UTF-8, and the encoding is uncertain: shown as ${name}, a guess. Only ASCII can be added until you Read it with \`encoding\`, such as ${name}, GBK or Shift_JIS.`;
  }
}
