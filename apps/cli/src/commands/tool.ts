import { createInterface } from 'node:readline/promises';
import { isatty } from 'node:tty';
import { type ApprovalRequest, type Tool, textOf } from '@helve/core';
import { messageOf } from '@helve/core/internal';
import { describeTools } from '../agent/prefix.ts';
import { UsageError } from '../errors.ts';
import { readPipedInput } from '../headless/prompt.ts';
import { print, printJson, warn } from '../print.ts';
import { finishBeforeExit, shutdownSignal } from '../shutdown.ts';
import { summaryOf } from '../tools.ts';
import { turnLabel } from '../turn-label.ts';
import { openWorkbench } from '../workbench.ts';
import type { Flags } from './flags.ts';

interface TypedCall {
  name?: string;
  /** `-` reads it from standard input. */
  json?: string;
  override?: boolean;
}

/** `helve tool NAME JSON`. Typing the call approves it; deny rules and the sandbox still hold. */
export async function tool({ name, json = '{}', override = false }: TypedCall, flags: Flags): Promise<number> {
  const text = json === '-' ? await readPipedInput(false) : json;
  const input = parseInput(text);
  const workbench = await openWorkbench(flags, { onNotice: warn, withServers: !name || name.startsWith('mcp__') });
  const { runtime, checkpoints } = workbench;
  await workbench.toolsReady(shutdownSignal);
  if (!name) return list(runtime.tools, flags);

  await workbench.checkSandbox();
  checkpoints.beginTurn({ label: turnLabel(`${name} ${text}`) });
  const approve = (request: ApprovalRequest): Promise<boolean> | boolean =>
    (override && request.kind === 'override') || confirm(request);
  const result = await finishBeforeExit(
    runtime.run(
      { name, input },
      { signal: shutdownSignal, approved: true, approve: override || isatty(0) ? approve : undefined },
    ),
  );
  if (flags.outputFormat && flags.outputFormat !== 'text') printJson(result);
  else print(textOf(result));
  return result.isError ? 1 : 0;
}

function parseInput(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(
      `The input is not JSON (${messageOf(error)}). For example: helve tool Read '{"file_path":"README.md"}'`,
    );
  }
}

function list(tools: readonly Tool[], { outputFormat = 'text' }: Flags): number {
  if (outputFormat !== 'text') printJson(describeTools(tools));
  else {
    const width = Math.max(...tools.map(({ name }) => name.length));
    for (const tool of tools) print(`${tool.name.padEnd(width)}  ${summaryOf(tool)}`);
  }
  return 0;
}

/** For what the user could not know of when they typed the call. */
async function confirm({ reasons }: ApprovalRequest): Promise<boolean> {
  if (!isatty(0)) throw new Error('there is no terminal');
  for (const reason of reasons) warn(reason);
  using lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  return /^y(es)?$/i.test((await lines.question('Go ahead? [y/N] ', { signal: shutdownSignal })).trim());
}
