import { createInterface } from 'node:readline/promises';
import { isatty } from 'node:tty';
import { type ApprovalRequest, type Tool, textOf } from '@helve/core';
import { describeTools } from '../agent/prefix.ts';
import { turnLabel } from '../agent/turn-label.ts';
import { readPipedInput } from '../frontends/headless/prompt.ts';
import { print, printJson, warn } from '../frontends/print.ts';
import { parseToolInput } from '../frontends/tool-input.ts';
import { openToolset } from '../setup/agent-config.ts';
import type { Flags } from '../setup/flags.ts';
import { finishBeforeExit, shutdownSignal } from '../setup/shutdown.ts';
import { summaryOf } from '../tools.ts';

interface TypedCall {
  name?: string;
  /** `-` reads it from standard input. */
  json?: string;
  override?: boolean;
}

/** `helve tool NAME JSON`. Typing the call approves it; deny rules and the sandbox still apply. */
export async function tool({ name, json = '{}', override = false }: TypedCall, flags: Flags): Promise<number> {
  const text = json === '-' ? await readPipedInput(false) : json;
  const input = parseToolInput(text, `helve tool Read '{"file_path": "README.md"}'`);
  const toolset = await openToolset(flags, { onNotice: warn, withServers: !name || name.startsWith('mcp__') });
  const { runtime, checkpoints } = toolset;
  await toolset.ready(shutdownSignal, { waitForSlow: true });
  if (!name) return list(runtime.tools, flags);

  await toolset.checkSandbox();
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

function list(tools: readonly Tool[], { outputFormat = 'text' }: Flags): number {
  if (outputFormat !== 'text') printJson(describeTools(tools));
  else {
    const width = Math.max(...tools.map(({ name }) => name.length));
    for (const tool of tools) print(`${tool.name.padEnd(width)}  ${summaryOf(tool)}`);
  }
  return 0;
}

/** Asks about something that the user could not have known when they typed the call. */
async function confirm({ reasons }: ApprovalRequest): Promise<boolean> {
  if (!isatty(0)) throw new Error('there is no terminal');
  for (const reason of reasons) warn(reason);
  using lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  return /^y(es)?$/i.test((await lines.question('Go ahead? [y/N] ', { signal: shutdownSignal })).trim());
}
