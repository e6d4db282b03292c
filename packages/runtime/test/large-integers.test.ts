import { expect, test } from 'bun:test';
import { buildTool } from '@helve/core';
import { createHarness } from '@helve/testkit';
import { z } from 'zod';

const echoTool = (inputSchema) =>
  buildTool({ name: 'Echo', description: 'Echoes.', inputSchema, execute: (input) => JSON.stringify(input) });

test('a quoted large integer becomes a number only where the tool wants one, at any depth', async () => {
  const inputSchema = z.object({ top: z.number(), rows: z.array(z.object({ id: z.string(), size: z.number() })) });
  await using harness = createHarness({ tools: [echoTool(inputSchema)] });
  const large = '10000000000000000';
  const input = { top: large, rows: [{ id: '9007199254740993', size: large }] };
  expect((await harness.run('Echo', input)).text).toBe(
    `{"top":${large},"rows":[{"id":"9007199254740993","size":${large}}]}`,
  );
  expect(input.rows[0].size).toBe(large);
  expect((await harness.run('Echo', { top: 1, rows: [{ id: 'a', size: 'big' }] })).text).toContain('rows.0.size');
});

test('a union that takes no string gets the number, and a field that takes anything keeps the digits', async () => {
  const inputSchema = z.object({ limit: z.union([z.number(), z.boolean()]), any: z.unknown() });
  await using harness = createHarness({ tools: [echoTool(inputSchema)] });
  const large = '10000000000000000';
  expect((await harness.run('Echo', { limit: large, any: large })).text).toBe(`{"limit":${large},"any":"${large}"}`);
});
