import type { Job, JobReport } from '@helve/core';
import { z } from 'zod';
import { DEFAULT_WAIT_MS } from './constants.ts';

export const inputSchema = z.strictObject({
  action: z.enum(['list', 'read', 'wait', 'stop']),
  id: z.string().optional(),
  until: z.string().min(1).optional(),
  timeout: z.number().positive().optional().describe(`In ms; default ${DEFAULT_WAIT_MS}`),
});

export type JobInput = z.infer<typeof inputSchema>;

/** `status` is a job's state in words, such as "running" or "exited with code 1". */
export type JobData =
  { kind: 'list'; jobs: (Job & { status: string })[] } | ({ kind: 'report'; status: string } & JobReport);
