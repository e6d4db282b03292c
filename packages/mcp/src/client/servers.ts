import type { Tool } from '@helve/core';
import { messageOf } from '@helve/core';
import { isObject, withoutCredentials } from '@helve/system';
import type { ServerCatalog } from './catalog.ts';
import { parseConfig } from './config.ts';
import type { ServerConnection } from './connection.ts';
import { START_DEADLINE_MS } from './limits.ts';
import { serverPrefixes } from './names.ts';

export type ServerState = { name: string } & (
  | { status: 'starting' | 'disabled' }
  | { status: 'connected'; tools: string[]; skipped: string[] }
  /** `needs` is set if a login or a later deadline would remedy the failure. */
  | { status: 'failed'; reason: string; needs?: 'login' | 'time' }
);

export interface ConnectOptions {
  /** Where local servers run. The default is the current folder. */
  cwd?: string;
  /** The values for `${VAR}`. Local servers inherit them, except for the agent's own credentials. */
  env?: Record<string, string | undefined>;
  /** Returns true for a further variable that local servers must not inherit. */
  shouldHideVariable?(name: string, value: string): boolean;
  /** How long a server may take to connect and list its tools. The default is 10 seconds. */
  deadlineMs?: number;
  /** The absolute paths that answer a server's `roots/list`. Without them, servers are not offered roots. */
  roots?: readonly string[];
  /** Where `logIn` stored its tokens. Without it, OAuth is not used. */
  loginFolder?: string;
  /** Called when a server connects, changes what it offers, fails or is lost. */
  onChange?(state: ServerState): void;
}

export interface Servers {
  /**
   * The tools of the servers that connected, named `mcp__server__tool`. It resolves by the deadline and never rejects.
   */
  tools: Promise<Tool[]>;
  states(): ServerState[];
  /** What each server that has connected offers now. A lost server keeps its catalog, since a call reconnects it. */
  catalogs(): ServerCatalog[];
  /** Starts a new session with one server, as is needed after a login. Its state tells the outcome. */
  reconnect(name: string): Promise<void>;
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
  const {
    cwd = process.cwd(),
    env = process.env,
    deadlineMs = START_DEADLINE_MS,
    roots,
    loginFolder,
    onChange,
  } = options;
  const states = new Map<string, ServerState>();
  const catalogs = new Map<string, ServerCatalog>();
  const connections = new Map<string, ServerConnection>();
  let isClosed = false;

  function update(state: ServerState): void {
    if (isClosed) return;
    states.set(state.name, state);
    onChange?.(state);
  }

  async function start(name: string, prefix: string): Promise<void> {
    const entry = entries[name];
    const isDisabled = isObject(entry) && entry.disabled === true;
    states.set(name, { name, status: isDisabled ? 'disabled' : 'starting' });
    if (isDisabled) return;
    try {
      // The SDK takes tens of milliseconds to load, so it is imported only when a server is started.
      const [{ ServerConnection }, { toCatalog }] = await Promise.all([
        import('./connection.ts'),
        import('./catalog.ts'),
      ]);
      if (isClosed) return;
      const connection: ServerConnection = new ServerConnection({
        name,
        config: parseConfig(entry, env),
        cwd,
        env: withoutCredentials(env, options.shouldHideVariable),
        deadlineMs,
        roots,
        loginFolder,
        onListings(listings) {
          const { catalog, skipped } = toCatalog(name, prefix, listings, connection);
          catalogs.set(name, catalog);
          update({ name, status: 'connected', tools: catalog.tools.map((tool) => tool.name), skipped });
        },
        onFailure: (failure) => update({ name, status: 'failed', ...failure }),
      });
      connections.set(name, connection);
      await connection.start();
    } catch (error) {
      update({ name, status: 'failed', reason: messageOf(error) });
    }
  }

  const started = [...serverPrefixes(Object.keys(entries))].map(([name, prefix]) => start(name, prefix));
  const inOrder = (): ServerCatalog[] => Object.keys(entries).flatMap((name) => catalogs.get(name) ?? []);
  return {
    tools: Promise.all(started).then(() => inOrder().flatMap(({ tools }) => tools)),
    states: () => [...states.values()],
    catalogs: inOrder,
    reconnect: async (name) => connections.get(name)?.start(),
    async close() {
      isClosed = true;
      await Promise.all([...connections.values()].map((connection) => connection.close()));
    },
  };
}
