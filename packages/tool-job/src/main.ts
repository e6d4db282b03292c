import { buildTool, type Tool } from '@helve/core';
import { DEFAULT_WAIT_MS, NAME } from './constants.ts';
import { PROMPT } from './prompt.ts';
import { inputSchema, type JobData, type JobInput } from './types.ts';
import { listResult, reportResult } from './utils.ts';
import { validateInput } from './validation.ts';

export type { JobData, JobInput } from './types.ts';

/** Lists, reads, waits for and stops the jobs that Bash started. */
export const jobTool: Tool<JobInput, JobData, unknown, typeof NAME> = buildTool({
  name: NAME,
  description: PROMPT,
  inputSchema,
  // Even `stop` affects only a process that was approved when it started.
  isReadOnly: true,
  isConcurrencySafe: ({ action }) => action !== 'stop',
  validateInput,
  async *call({ action, id = '', until, timeout: timeoutMs = DEFAULT_WAIT_MS }, { jobs }) {
    switch (action) {
      case 'list':
        return listResult(jobs.list());
      case 'read':
        return reportResult(jobs.read(id));
      case 'wait':
        return reportResult(yield* jobs.wait(id, { timeoutMs, until }));
      case 'stop':
        return reportResult(await jobs.stop(id));
    }
  },
});
