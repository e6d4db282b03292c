import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import type { Tool } from '@helve/core';
import { count } from '@helve/core';
import { connectServers, type ServerState, type Servers } from '@helve/mcp';

/** One file's `mcpServers`. */
interface McpSource {
  file: string;
  servers: Record<string, unknown>;
}

export interface McpServers {
  /** It settles by the deadline, and never rejects. */
  tools: Promise<Tool[]>;
  /** Each server's state, as lines for the user. */
  report(): string[];
  close(): Promise<void>;
}

/** Loading the SDK takes as long as drawing the first screen, so the screen gets a head start. */
const FIRST_SCREEN_MS = 50;

/** Starts the servers. Of two entries with one name, the later source's is used. */
export function startMcpServers(sources: McpSource[], workspace: string, onNotice: (text: string) => void): McpServers {
  const entries = Object.fromEntries(sources.flatMap(({ servers }) => Object.entries(servers)));
  const describe = (state: ServerState): string[] => {
    const source = sources.findLast(({ servers }) => Object.hasOwn(servers, state.name));
    const [summary, ...details] = linesFor(state);
    return [`${state.name} (${source?.file}): ${summary}`, ...details];
  };
  const onChange = (state: ServerState): void => {
    if (state.status !== 'connected' || state.skipped.length > 0) onNotice(`MCP server ${describe(state).join('\n')}`);
  };
  let servers: Servers | undefined;
  const started = sleep(isatty(1) ? FIRST_SCREEN_MS : 0).then(() => {
    servers = connectServers(entries, { cwd: workspace, onChange });
    return servers;
  });
  return {
    tools: started.then(({ tools }) => tools),
    report: () => servers?.states().flatMap(describe) ?? ['The servers are starting.'],
    close: () => started.then(({ close }) => close()),
  };
}

function linesFor(state: ServerState): string[] {
  if (state.status === 'failed') return [`failed. ${state.reason}`];
  if (state.status !== 'connected') return [state.status];
  const { tools, skipped } = state;
  return [`connected, ${count(tools.length, 'tool')}`, ...skipped.map((why) => `  Left out: ${why}`)];
}
