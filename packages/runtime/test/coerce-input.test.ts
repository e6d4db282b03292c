import { expect, test } from 'bun:test';
import { buildTool } from '@helve/core';
import { z } from 'zod';
import { parseInput } from '../src/input.ts';

const inputSchema = z
  .strictObject({ text: z.string(), limit: z.int(), all: z.boolean(), files: z.array(z.string()) })
  .partial();
const tool = buildTool({ name: 'Example', description: 'Does nothing.', inputSchema, execute: () => '' });

test.each([
  [
    { text: '10', limit: '10', all: 'false' },
    { text: '10', limit: 10, all: false },
  ],
  [
    { text: 'True', all: 'True' },
    { text: 'True', all: true },
  ],
  [{ all: 'False' }, { all: false }],
  [{ files: '["a"]', limit: null, description: 'Why' }, { files: ['a'] }],
])('%j is corrected', (input, expected) => {
  expect(parseInput(tool, input)).toEqual(expected);
});

test.each([[{ dryRun: true }], [{ all: 'no' }], [{ limit: '' }], [{ text: 1 }], [7]])('%j is refused', (input) => {
  expect(() => parseInput(tool, input)).toThrow('is not valid');
});
