import { buildTool, effect, type Tool } from '@helve/core';
import { NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { readBinary } from './readers/binary.ts';
import { readFolder } from './readers/folder.ts';
import { isPdfFile, readPdf } from './readers/pdf.ts';
import { readText } from './readers/text.ts';
import { inputSchema, type ReadData, type ReadInput } from './types.ts';
import { validateInput } from './validation.ts';

export type { ReadData, ReadInput } from './types.ts';

/** Reads text files, folders, images and PDFs. The file type is detected from the content, not the extension. */
export const readTool: Tool<ReadInput, ReadData, unknown, typeof NAME> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  isReadOnly: true,
  isConcurrencySafe: true,
  effects: ({ file_path }) => [effect.read(file_path)],
  validateInput,

  async execute(input, context) {
    const file = await context.files.find(input.file_path);
    if (file.kind === 'folder') return readFolder(file, input, context);
    if (!input.encoding && (await isPdfFile(file, context))) return readPdf(file, input, context);
    return (await readText(file, input, context)) ?? readBinary(file, context);
  },
});
