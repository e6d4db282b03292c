import { expect, test } from 'bun:test';
import { z } from 'zod';
import { buildTool, isToolError, ToolError } from '../src/main.ts';

const definition = { name: 'Time', description: 'Gives the time.', inputSchema: z.object({}), execute: () => 'noon' };

test('a tool is taken to change things and to need a turn of its own, unless it says otherwise', () => {
  const tool = buildTool(definition);
  expect([tool.isReadOnly({}), tool.isConcurrencySafe({}), tool.requiresPermission]).toEqual([false, false, false]);
  const dry = buildTool({ ...definition, isReadOnly: ({ dry }) => dry });
  expect([dry.isReadOnly({ dry: true }), dry.isReadOnly({ dry: false }), dry.isAlwaysReadOnly]).toEqual([
    true,
    false,
    false,
  ]);
});

test.each([
  [{ name: 'my tool' }, 'not a valid tool name'],
  [{ name: undefined }, 'not a valid tool name'],
  [{ aliases: ['a.b'] }, 'not a valid tool name'],
  [{ description: ' ' }, 'no description'],
  [{ execute: undefined }, 'exactly one of call and execute'],
  [{ async *call() {} }, 'exactly one of call and execute'],
  [{ inputSchema: z.string() }, 'one object'],
  [{ inputSchema: z.union([z.object({ a: z.string() }), z.object({ b: z.string() })]) }, 'one object'],
  [{ inputSchema: z.object({ when: z.date() }) }, 'JSON can express'],
  [{ inputSchema: { type: 'object' } }, 'zod 4 schema'],
])('a bad definition is refused at once (%#)', (change, message) => {
  expect(() => buildTool({ ...definition, ...change })).toThrow(message);
});

test("checks that a local server cannot compile are enforced, but kept out of the model's schema", () => {
  const inputSchema = z.object({ email: z.email(), text: z.string().max(5000), count: z.int().default(1) });
  const tool = buildTool({ ...definition, inputSchema });
  expect(tool.jsonSchema).toEqual({
    type: 'object',
    properties: {
      email: { type: 'string', format: 'email' },
      text: { type: 'string' },
      count: { type: 'integer', default: 1 },
    },
    required: ['email', 'text'],
  });
  expect(tool.inputSchema.safeParse({ email: 'a@example.com', text: 'x'.repeat(5001) }).success).toBe(false);
});

test('a ToolError is known across copies of the package', async () => {
  const copy = await import('../src/errors.ts?another-copy');
  expect(copy.ToolError).not.toBe(ToolError);
  expect([isToolError(new copy.ToolError('x')), isToolError(new Error('x'))]).toEqual([true, false]);
});
