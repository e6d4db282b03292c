import type { Tool } from '@helve/core';
import { connectServers, type ServerState } from '@helve/mcp';

/** One file's `mcpServers`. */
export interface McpSource {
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

interface McpOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  onNotice(text: string): void;
}

/** Starts the servers. Of two entries with one name, the later source's is used. */
export function startMcpServers(sources: McpSource[], { cwd, env, onNotice }: McpOptions): McpServers {
  const entries = Object.fromEntries(sources.flatMap(({ servers }) => Object.entries(servers)));
  const describe = (state: ServerState): string[] => {
    const source = sources.findLast(({ servers }) => Object.hasOwn(servers, state.name));
    const [summary, ...details] = linesFor(state);
    return [`${state.name} (${source?.file}): ${summary}`, ...details];
  };
  const { tools, states, close } = connectServers(entries, {
    cwd,
    env,
    onChange(state) {
      if (state.status === 'connected' && state.skipped.length === 0) return;
      onNotice(`MCP server ${describe(state).join('\n')}`);
    },
  });
  return { tools, close, report: () => states().flatMap(describe) };
}

function linesFor(state: ServerState): string[] {
  if (state.status === 'failed') return [`failed. ${state.reason}`];
  if (state.status !== 'connected') return [state.status];
  const { tools, skipped } = state;
  return [
    `connected, ${tools.length} tool${tools.length === 1 ? '' : 's'}`,
    ...skipped.map((why) => `  Left out: ${why}`),
  ];
}
