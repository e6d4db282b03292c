import type { CommandResult } from '@helve/core';
import { z } from 'zod';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from './constants.ts';

export const inputSchema = z.strictObject({
  command: z.string(),
  timeout: z.number().positive().optional().describe(`In ms; default ${DEFAULT_TIMEOUT_MS}, at most ${MAX_TIMEOUT_MS}`),
  description: z.string().optional().describe('In a few words'),
  run_in_background: z.boolean().optional(),
  dangerouslyDisableSandbox: z.boolean().optional(),
});

export type BashInput = z.infer<typeof inputSchema>;

export interface ChangedFiles {
  paths: string[];
  total: number;
}

export type BashData =
  | ({
      kind: 'finished';
      /** How it ended, such as "Exit code 2" or "Exit code 1: no match". Empty for exit code 0. */
      status: string;
      /** The first few files that it changed, and how many there are. Absent if none is known. */
      changed?: ChangedFiles;
    } & CommandResult)
  | { kind: 'background'; jobId: string };
