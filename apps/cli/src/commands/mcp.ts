import { Writable } from 'node:stream';
import { serveTools } from '@helve/mcp';
import { print, warn } from '../frontends/print.ts';
import { describeServers } from '../frontends/wording.ts';
import { openToolset } from '../setup/agent-config.ts';
import type { Flags } from '../setup/flags.ts';
import { takeProtocolOutput } from '../setup/protocol-output.ts';
import { finishBeforeExit, shutdownSignal } from '../setup/shutdown.ts';
import { UsageError } from '../setup/usage-error.ts';

/** `helve mcp serve`. It starts no servers of its own: the project's list of them may include this command. */
export async function serve(chosen: string | undefined, flags: Flags): Promise<number> {
  const output = Writable.fromWeb(takeProtocolOutput());
  const only = chosen?.split(',').map((name) => name.trim());
  const toolset = await openToolset(flags, { only, withServers: false, isEachCallATurn: true, onNotice: warn });
  const unknown = only?.filter((name) => !toolset.runtime.tools.some((tool) => tool.name === name));
  if (unknown?.length)
    throw new UsageError(`--tools: there is no tool called ${unknown.join(' or ')}. \`helve tool\` lists them.`);
  await toolset.checkSandbox();
  if (process.stdin.isTTY) warn('Serving MCP on standard input and output. Press Ctrl+D to end.');
  await finishBeforeExit(serveTools(toolset.runtime, { signal: shutdownSignal, output }));
  return 0;
}

/** `helve mcp list`. */
export async function list(flags: Flags): Promise<number> {
  const toolset = await openToolset(flags, { onNotice: warn });
  await toolset.ready(shutdownSignal, { waitForSlow: true });
  print(describeServers(toolset.mcpReport()));
  return 0;
}
