import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { OUTPUT_LIMIT, type Tool } from '@helve/core';
import { createHarness, type Harness, type HarnessOptions } from './harness.ts';

export interface ConformanceOptions extends Omit<HarnessOptions, 'tools'> {
  /** The test runner's `test` function, from `bun:test`, `node:test` or Vitest. */
  test(name: string, body: () => Promise<void>): unknown;
  /** An input with which the tool succeeds. */
  input: unknown;
  /** Prepares the workspace, after `files` and `git`. */
  setup?(harness: Harness): unknown;
}

interface CheckContext {
  tool: Tool;
  input: unknown;
  harness: Harness;
  /** Asserts that no file in the workspace has changed since the set-up. */
  assertUnchanged(): void;
}

interface ConformanceCheck {
  /** Overrides the harness options. */
  options?(tool: Tool): Partial<HarnessOptions>;
  run(context: CheckContext): Promise<void>;
}

const CHECKS: Record<string, ConformanceCheck> = {
  'succeeds with a bounded result, plain data and, if it is read-only, no change': {
    async run({ tool, input, harness, assertUnchanged }) {
      const { isError, text, data } = await harness.run(tool.name, input);
      assert.equal(isError, false, text);
      assert.ok(text.trim() && text.length < OUTPUT_LIMIT * 1.1, `the result has ${text.length} characters`);
      if (data !== undefined) assertPlainJson(data);
      if (tool.isReadOnly(tool.inputSchema.parse(input))) assertUnchanged();
    },
  },
  'has a schema that the API and local servers accept': {
    async run({ tool }) {
      assert.equal(tool.jsonSchema.type, 'object');
      assert.doesNotMatch(JSON.stringify(tool.jsonSchema), /\(\?<?[=!]/, 'llama.cpp cannot compile a look-around');
    },
  },
  'refuses bad input, and says what it takes': {
    async run({ tool, harness, assertUnchanged }) {
      const { isError, text } = await harness.run(tool.name, 'not an object');
      assert.ok(isError && text.includes(`${tool.name} takes`), text);
      assertUnchanged();
    },
  },
  'does nothing once it is aborted': {
    async run({ tool, input, harness, assertUnchanged }) {
      assert.ok((await harness.run(tool.name, input, { signal: AbortSignal.abort() })).isError);
      assertUnchanged();
    },
  },
  'does nothing under a deny rule': {
    options: ({ name }) => ({ permissions: { allow: [name], deny: [name] } }),
    async run({ tool, input, harness, assertUnchanged }) {
      assert.ok((await harness.run(tool.name, input, { approved: true })).denied);
      assertUnchanged();
    },
  },
  'changes nothing before it is approved, and passes on why it was refused': {
    options: ({ name }) => ({ permissions: { ask: [name] } }),
    async run({ tool, input, harness, assertUnchanged }) {
      const previews: unknown[] = [];
      const { denied, text } = await harness.run(tool.name, input, {
        approve({ preview }) {
          previews.push(preview ?? null);
          return { allow: false, reason: 'not today' };
        },
      });
      assert.ok(denied && text.includes('not today'), text);
      assertPlainJson(previews);
      assertUnchanged();
    },
  },
  'runs once it is approved, so its preview is stable': {
    options: ({ name }) => ({ permissions: { ask: [name] } }),
    async run({ tool, input, harness }) {
      const { isError, text } = await harness.run(tool.name, input, { approve: () => true });
      assert.equal(isError, false, text);
    },
  },
};

/**
 * Registers the tests that every tool must pass.
 *
 * @example
 * describeConformance(readTool, { test, files: { 'a.txt': 'hello\n' }, input: { file_path: 'a.txt' } });
 */
export function describeConformance(tool: Tool, { test, input, setup, ...options }: ConformanceOptions): void {
  for (const [name, check] of Object.entries(CHECKS)) {
    test(`${tool.name} ${name}`, async () => {
      const harness = createHarness({ ...options, ...check.options?.(tool), tools: [tool] });
      try {
        await setup?.(harness);
        const before = contentsOf(harness.workspace.dir);
        const assertUnchanged = (): void => assert.deepEqual(contentsOf(harness.workspace.dir), before);
        await check.run({ tool, input, harness, assertUnchanged });
      } finally {
        await harness.close();
      }
    });
  }
}

function contentsOf(folder: string): Record<string, string> {
  const files = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => path.join(folder, file));
  return Object.fromEntries(
    files.map((file) => [file, fs.lstatSync(file).isFile() ? fs.readFileSync(file, 'base64') : '']),
  );
}

/** Events cross process boundaries as JSON, which loses a Map, a Buffer or a function. */
function assertPlainJson(value: unknown): void {
  if (typeof value === 'object' && value !== null) {
    assert.ok(Array.isArray(value) || value.constructor === Object, `a ${value.constructor?.name} is not plain JSON`);
    Object.values(value).forEach(assertPlainJson);
  } else assert.ok(!['function', 'bigint', 'symbol'].includes(typeof value), `a ${typeof value} is not plain JSON`);
}
