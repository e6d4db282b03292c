import { buildTool, effect, type Tool } from '@helve/core';
import { DEFAULT_TIMEOUT_MS, NAME } from './constants.ts';
import { DESCRIPTION } from './prompt.ts';
import { type BashData, type BashInput, inputSchema } from './types.ts';
import { finished, started } from './utils.ts';
import { validate } from './validation.ts';

export type { BashData, BashInput } from './types.ts';

export const bashTool: Tool<BashInput, BashData> = buildTool({
  name: NAME,
  description: DESCRIPTION,
  inputSchema,
  effects: (input) => [effect.shell(input.command, { unsandboxed: input.dangerouslyDisableSandbox })],
  validateInput: validate,
  async *call(input, { processes, jobs }) {
    const { command, timeout: timeoutMs = DEFAULT_TIMEOUT_MS, dangerouslyDisableSandbox: unsandboxed } = input;
    if (input.run_in_background) return started(await jobs.start(command, { unsandboxed }));
    return finished(command, timeoutMs, yield* processes.shell(command, { timeoutMs, unsandboxed }));
  },
});
