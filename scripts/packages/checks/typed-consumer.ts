// Never run. `tsc` checks it against the sources, and `check-packages` against the published declarations.
import { buildTool, type Tool } from '@helve/core';
import { createRuntime, type Runtime } from '@helve/runtime';
import { type AskUserData, type AskUserInput, askUserTool } from '@helve/tool-ask-user';
import { type BashData, bashTool } from '@helve/tool-bash';
import { type GrepData, grepTool } from '@helve/tool-grep';
import { z } from 'zod';

type IsSame<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function dataOf<Data>(result: { data?: Data }): { is<Expected>(): IsSame<Data, Expected> };
declare const fromModel: { name: string; input: unknown };
declare const fromServer: Tool[];

const countTool = buildTool({
  name: 'Count',
  description: 'Counts.',
  inputSchema: z.object({ from: z.number().default(0) }),
  execute: ({ from }) => ({ content: 'Counted.', data: { next: from + 1 } }),
});
const runtime = createRuntime({ tools: [grepTool, bashTool, countTool] });

dataOf(await runtime.run({ name: 'Grep', input: { pattern: 'a' } })).is<GrepData>() satisfies true;
dataOf(await runtime.run({ name: 'Bash', input: fromModel.input })).is<BashData>() satisfies true;
dataOf(await runtime.run({ name: 'Count', input: {} })).is<{ next: number }>() satisfies true;
dataOf(await runtime.run(fromModel)).is<unknown>() satisfies true;
dataOf(await runtime.run({ name: 'AddedLater', input: {} })).is<unknown>() satisfies true;

const mixed = createRuntime({ tools: [grepTool, ...fromServer] });
dataOf(await mixed.run(fromModel)).is<unknown>() satisfies true;

// What programs wrote before `run` was typed still compiles.
runtime satisfies ReturnType<typeof createRuntime>;
({ ...runtime, run: (call, options) => runtime.run(call, options) }) satisfies Runtime;
let replaced = createRuntime({ tools: [grepTool] });
replaced = createRuntime({ tools: [bashTool] });
replaced = runtime as Runtime;
await replaced.close();
askUserTool satisfies Tool<AskUserInput, AskUserData>;
(({ question }: AskUserInput) => question) satisfies (input: AskUserInput) => string;
