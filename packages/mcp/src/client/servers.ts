import type { Tool } from '@helve/core';
import { messageOf } from '@helve/core';
import { isObject, withoutCredentials } from '@helve/system';
import { parseConfig } from './config.ts';
import type { ServerConnection } from './connection.ts';
import { START_DEADLINE_MS } from './limits.ts';
import { serverPrefixes } from './names.ts';

export type ServerState = { name: string } & (
  | { status: 'starting' | 'disabled' }
  | { status: 'connected'; tools: string[]; skipped: string[] }
  | { status: 'failed'; reason: string }
);

export interface ConnectOptions {
  /** Where local servers run. The default is the current folder. */
  cwd?: string;
  /** The values for `${VAR}`. Local servers inherit them, except for the agent's own credentials. */
  env?: Record<string, string | undefined>;
  /** Returns true for a further variable that local servers must not inherit. */
  hideVariable?(name: string, value: string): boolean;
  /** How long a server may take to connect and list its tools. The default is 10 seconds. */
  deadlineMs?: number;
  /** Called when a server connects, fails or is lost. */
  onChange?(state: ServerState): void;
}

export interface Servers {
  /**
   * The tools of the servers that connected, named `mcp__server__tool`. It resolves by the deadline and never rejects.
   */
  tools: Promise<Tool[]>;
  states(): ServerState[];
  /** Ends every connection, and every process that was started for one. */
  close(): Promise<void>;
}

/**
 * Starts the servers of an `mcpServers` object in parallel. A server that fails does not affect the others.
 *
 * @example
 * const servers = connectServers({ docs: { url: 'https://example.com/mcp' } });
 * const runtime = createRuntime({ tools: await servers.tools, approve });
 */
export function connectServers(entries: Record<string, unknown>, options: ConnectOptions = {}): Servers {
  const { cwd = process.cwd(), env = process.env, deadlineMs = START_DEADLINE_MS, onChange } = options;
  const states = new Map<string, ServerState>();
  const connections: ServerConnection[] = [];
  let isClosed = false;

  function update(state: ServerState): void {
    if (isClosed) return;
    states.set(state.name, state);
    onChange?.(state);
  }

  async function start(name: string, prefix: string): Promise<Tool[]> {
    const entry = entries[name];
    const isDisabled = isObject(entry) && entry.disabled === true;
    states.set(name, { name, status: isDisabled ? 'disabled' : 'starting' });
    if (isDisabled) return [];
    try {
      // The SDK takes tens of milliseconds to load, so it is imported only when a server is started.
      const [{ ServerConnection }, { toTools }] = await Promise.all([import('./connection.ts'), import('./tools.ts')]);
      if (isClosed) return [];
      const connection: ServerConnection = new ServerConnection({
        name,
        config: parseConfig(entry, env),
        cwd,
        env: withoutCredentials(env, options.hideVariable),
        deadlineMs,
        onChange: (reason) => update(reason === undefined ? connected : { name, status: 'failed', reason }),
      });
      connections.push(connection);
      const { tools, skipped } = toTools(await connection.start(), prefix, connection);
      const connected: ServerState = { name, status: 'connected', tools: tools.map((tool) => tool.name), skipped };
      update(connected);
      return tools;
    } catch (error) {
      update({ name, status: 'failed', reason: messageOf(error) });
      return [];
    }
  }

  const started = [...serverPrefixes(Object.keys(entries))].map(([name, prefix]) => start(name, prefix));
  return {
    tools: Promise.all(started).then((lists) => lists.flat()),
    states: () => [...states.values()],
    async close() {
      isClosed = true;
      await Promise.all(connections.map((connection) => connection.close()));
    },
  };
}
