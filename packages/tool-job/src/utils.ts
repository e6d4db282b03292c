import type { Job, JobReport, ToolResult } from '@helve/core';
import { COMMAND_WIDTH } from './constants.ts';
import type { JobData } from './types.ts';

export function listResult(all: Job[]): ToolResult<JobData> {
  const jobs = all.map((job) => ({ ...job, status: statusOf(job) }));
  const lines = jobs.map(({ id, status, command }) => `${id} (${status}): ${oneLine(command)}`);
  return { content: lines.join('\n') || 'There are no jobs.', data: { kind: 'list', jobs }, isError: false };
}

/** A failed job is reported as a normal result, because the Job call itself succeeded. */
export function reportResult(report: JobReport): ToolResult<JobData> {
  const status = statusOf(report);
  const notes = [`${report.id}: ${status}`, ...report.notices, report.sandboxHint].filter(Boolean);
  return {
    content: [report.output.trimEnd() || '(no new output)', ...notes.map((note) => `[${note}]`)].join('\n'),
    data: { kind: 'report', status, ...report },
    isError: false,
  };
}

function statusOf({ ending }: Job): string {
  if (!ending) return 'running';
  if (ending.kind === 'exit') return `exited with code ${ending.code}`;
  return ending.kind === 'signal' ? `killed by ${ending.signal}` : 'stopped';
}

function oneLine(command: string): string {
  const characters = [...command.slice(0, 4 * COMMAND_WIDTH).replace(/\s+/g, ' ')];
  return characters.slice(0, COMMAND_WIDTH).join('') + (characters.length > COMMAND_WIDTH ? '…' : '');
}
