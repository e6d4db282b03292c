import { buildTool, effect } from '@helve/core';
import { NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { inputSchema, type SampleData } from './types.ts';
import { countWords } from './utils.ts';
import { validateInput } from './validation.ts';

export type { SampleData, SampleInput } from './types.ts';

export const sampleTool = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  isReadOnly: true,
  isConcurrencySafe: true,
  effects: ({ file_path }) => [effect.read(file_path)],
  validateInput,
  async execute({ file_path }, { files }) {
    const data: SampleData = { words: countWords(await files.readText(file_path)) };
    return { content: `Words in ${file_path}: ${data.words}`, data };
  },
});
