import { buildTool, effect, type Tool } from '@helve/core';
import { DEFAULT_TIMEOUT_MS, NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { type BashData, type BashInput, inputSchema } from './types.ts';
import { backgroundResult, foregroundResult } from './utils.ts';
import { validateInput } from './validation.ts';

export type { BashData, BashInput } from './types.ts';

/** Runs a shell command, in the foreground or as a background job. */
export const bashTool: Tool<BashInput, BashData, unknown, typeof NAME> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  effects: (input) => [effect.shell(input.command, { unsandboxed: input.dangerouslyDisableSandbox })],
  validateInput,
  async *call(input, { processes, jobs, changes }) {
    const { command, timeout: timeoutMs = DEFAULT_TIMEOUT_MS, dangerouslyDisableSandbox: unsandboxed } = input;
    if (input.run_in_background) return backgroundResult(await jobs.start(command, { unsandboxed }));
    const result = yield* processes.shell(command, { timeoutMs, unsandboxed });
    return foregroundResult(command, timeoutMs, result, await changes.byThisCall());
  },
});
