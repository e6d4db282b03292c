import { buildTool, type Tool } from '@helve/core';
import { DEFAULT_WAIT_MS, NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { inputSchema, type JobData, type JobInput } from './types.ts';
import { listed, reported } from './utils.ts';
import { validateInput } from './validation.ts';

export type { JobData, JobInput } from './types.ts';

/** Lists, reads, waits for and stops the jobs that Bash started. */
export const jobTool: Tool<JobInput, JobData> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  // Even `stop` touches nothing but a process that was approved when it started.
  isReadOnly: true,
  isConcurrencySafe: ({ action }) => action !== 'stop',
  validateInput,
  async *call({ action, id = '', until, timeout: timeoutMs = DEFAULT_WAIT_MS }, { jobs }) {
    switch (action) {
      case 'list':
        return listed(jobs.list());
      case 'read':
        return reported(jobs.read(id));
      case 'wait':
        return reported(yield* jobs.wait(id, { timeoutMs, until }));
      case 'stop':
        return reported(await jobs.stop(id));
    }
  },
});
