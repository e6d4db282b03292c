import { type CommandResult, type Job, pluralize, quoteIfUnprintable, type ToolResult } from '@helve/core';
import { ACTIVATES_ENVIRONMENT, ACTIVATION_NOTE, MAX_NAMED_FILES } from './constants.ts';
import { meaningOfExitOne } from './exit-one.ts';
import type { BashData, ChangedFiles } from './types.ts';

export function backgroundResult({ id }: Job): ToolResult<BashData> {
  return {
    content: `Started ${id} in the background. Use Job to read its output, wait for it or stop it.`,
    data: { kind: 'background', jobId: id },
    isError: false,
  };
}

export async function foregroundResult(
  command: string,
  timeoutMs: number,
  result: CommandResult,
  changedPaths: readonly string[],
): Promise<ToolResult<BashData>> {
  const { ending, output, notices, sandboxHint } = result;
  const code = ending.kind === 'exit' ? ending.code : undefined;
  const meaning = code === 1 ? await meaningOfExitOne(command, output) : undefined;
  const status = meaning ? `Exit code 1: ${meaning}` : statusOf(result, timeoutMs);
  const activation = ACTIVATES_ENVIRONMENT.test(command) && ACTIVATION_NOTE;
  const changed = changedPaths.length > 0 && {
    paths: changedPaths.slice(0, MAX_NAMED_FILES),
    total: changedPaths.length,
  };
  const notes = [status, changed && describeChanged(changed), ...notices, activation, sandboxHint]
    .filter(Boolean)
    .map((note) => `[${note}]`);
  const text = output.endsWith('\n') ? output.slice(0, -1) : output;
  return {
    content: [text.trim() ? text : '(no output)', ...notes].join('\n'),
    data: { kind: 'finished', status, ...(changed && { changed }), ...result },
    isError: code !== 0 && !meaning,
  };
}

export function describeChanged({ paths, total }: ChangedFiles): string {
  const names = paths.map(quoteIfUnprintable).join(', ');
  return total > paths.length
    ? `Changed ${pluralize(total, 'file')}: ${names} and ${total - paths.length} more`
    : `Changed ${names}`;
}

function statusOf({ ending }: CommandResult, timeoutMs: number): string {
  switch (ending.kind) {
    case 'exit':
      return ending.code === 0 ? '' : `Exit code ${ending.code}`;
    case 'signal':
      return `Killed by ${ending.signal}`;
    case 'timeout':
      return `Timed out after ${timeoutMs} ms and was stopped. Raise timeout, or set run_in_background`;
    case 'abort':
      return 'Interrupted and stopped';
  }
}
