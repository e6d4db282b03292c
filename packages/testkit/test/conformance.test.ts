import { expect, setDefaultTimeout, test } from 'bun:test';
import fs from 'node:fs';
import { buildTool } from '@helve/core';
import { z } from 'zod';
import { describeConformance } from '../src/main.ts';

setDefaultTimeout(30_000);

const tool = (parts) =>
  buildTool({
    name: 'Probe',
    description: 'A tool for tests.',
    inputSchema: z.object({}),
    execute: () => 'ran',
    ...parts,
  });

describeConformance(tool({}), { test, input: {} });

async function failuresOf(parts) {
  const checks = [];
  describeConformance(tool(parts), {
    test: (name, body) =>
      checks.push(() =>
        body().then(
          () => [],
          () => [name],
        ),
      ),
    input: {},
  });
  return (await Promise.all(checks.map((check) => check()))).flat().join('\n');
}

const writeStrayFile = (_, { cwd }) => {
  fs.writeFileSync(`${cwd}/stray`, '');
  return { text: 'Scribbles.', content: 'Scribbled.' };
};

test.each([
  ['no change', { isReadOnly: true, execute: writeStrayFile }],
  ['plain data', { execute: () => ({ content: 'ran', data: new Map() }) }],
  ['changes nothing before it is approved', { preview: writeStrayFile }],
  ['preview is stable', { preview: () => ({ text: crypto.randomUUID() }) }],
])('a tool that breaks the contract fails: %s', async (check, parts) => {
  expect(await failuresOf(parts)).toContain(check);
});
