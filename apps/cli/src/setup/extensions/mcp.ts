import { count } from '@helve/core';
import { type ConnectOptions, connectServers, type ServerState, type Servers } from '@helve/mcp';
import type { McpServers } from '../../agent/toolset.ts';

/** One file's `mcpServers`. */
interface McpSource {
  file: string;
  servers: Record<string, unknown>;
}

/** Starts the servers. Of two entries with one name, the later source's is used. */
export function startMcpServers(
  sources: McpSource[],
  options: ConnectOptions,
  onNotice: (text: string) => void,
  startAfter: Promise<void> = Promise.resolve(),
): McpServers {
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
  let isClosed = false;
  const started = startAfter.then(() => {
    if (isClosed) return undefined;
    servers = connectServers(entries, { ...options, onChange });
    return servers;
  });
  return {
    tools: started.then((connected) => connected?.tools ?? []),
    report: () => servers?.states().flatMap(describe) ?? ['The servers are starting.'],
    async close() {
      isClosed = true;
      await servers?.close();
    },
  };
}

function linesFor(state: ServerState): string[] {
  if (state.status === 'failed') return [`failed. ${state.reason}`];
  if (state.status !== 'connected') return [state.status];
  const { tools, skipped } = state;
  return [`connected, ${count(tools.length, 'tool')}`, ...skipped.map((why) => `  Left out: ${why}`)];
}
