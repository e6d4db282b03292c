import { expect, test } from 'bun:test';
import { buildTool } from '@helve/core';
import { createHarness } from '@helve/testkit';
import { z } from 'zod';

test('a quoted large integer becomes a number only where the tool wants one, at any depth', async () => {
  const inputSchema = z.object({ top: z.number(), rows: z.array(z.object({ id: z.string(), size: z.number() })) });
  const echo = buildTool({
    name: 'Echo',
    description: 'Echoes.',
    inputSchema,
    execute: (input) => JSON.stringify(input),
  });
  await using harness = createHarness({ tools: [echo] });
  const large = '10000000000000000';
  const input = { top: large, rows: [{ id: '9007199254740993', size: large }] };
  expect((await harness.run('Echo', input)).text).toBe(
    `{"top":${large},"rows":[{"id":"9007199254740993","size":${large}}]}`,
  );
  expect(input.rows[0].size).toBe(large);
  expect((await harness.run('Echo', { top: 1, rows: [{ id: 'a', size: 'big' }] })).text).toContain('rows.0.size');
});
