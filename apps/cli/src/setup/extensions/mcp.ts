import { messageOf, pluralize } from '@helve/core';
import { type ConnectOptions, connectServers, logIn, logOut, type ServerState, type Servers } from '@helve/mcp';
import { UserError } from '../../agent/errors.ts';
import type { McpServers } from '../../agent/mcp/types.ts';
import { openInBrowser } from '../browser.ts';
import { dataPath } from '../locations.ts';

/** Each server's entry, and the file or flag that it came from. */
export type ServerEntries = ReadonlyMap<string, { source: string; value: unknown }>;

/** The data folder is hidden from the sandbox and from the file tools. */
const loginFolder = (): string => dataPath('mcp-logins');

export function startMcpServers(
  entries: ServerEntries,
  options: ConnectOptions,
  onNotice: (text: string) => void,
  startAfter: Promise<void> = Promise.resolve(),
): McpServers {
  const closing = new AbortController();
  const listeners: (() => void)[] = [];
  let servers: Servers | undefined;
  const describe = (state: ServerState): string[] => {
    const [summary, ...details] = linesFor(state, servers);
    return [`${state.name} (${entries.get(state.name)?.source}): ${summary}`, ...details];
  };
  const onChange = (state: ServerState): void => {
    if (state.status !== 'connected' || state.skipped.length > 0) onNotice(`MCP server ${describe(state).join('\n')}`);
    for (const listener of listeners) listener();
  };
  const reconnect = async (name: string): Promise<void> => {
    entryOf(entries, name);
    await servers?.reconnect(name);
  };
  return {
    started: startAfter.then(() => {
      if (closing.signal.aborted) return undefined;
      const values = Object.fromEntries([...entries].map(([name, { value }]) => [name, value]));
      servers = connectServers(values, { ...options, loginFolder: loginFolder(), onChange });
      return servers.tools;
    }),
    states: () => servers?.states() ?? [],
    catalogs: () => servers?.catalogs() ?? [],
    onChange: (listener) => listeners.push(listener),
    report: () => servers?.states().flatMap(describe) ?? ['The servers are starting.'],
    reconnect,
    async logIn(name, onUrl) {
      await logInTo(entries, name, onUrl, closing.signal);
      await reconnect(name);
    },
    async logOut(name) {
      logOutOf(entries, name);
      await reconnect(name);
    },
    async close() {
      closing.abort();
      await servers?.close();
    },
  };
}

export async function logInTo(
  entries: ServerEntries,
  name: string,
  onUrl: (url: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const openUrl = (url: string): void => {
    onUrl(url);
    openInBrowser(url);
  };
  await logIn(entryOf(entries, name), { loginFolder: loginFolder(), openUrl, signal }).catch((error) => {
    throw new UserError(`Could not log in to ${name}. ${messageOf(error)}`);
  });
}

/** False if no login was stored. */
export function logOutOf(entries: ServerEntries, name: string): boolean {
  const entry = entryOf(entries, name);
  try {
    return logOut(entry, { loginFolder: loginFolder() });
  } catch (error) {
    throw new UserError(`Could not log out of ${name}. ${messageOf(error)}`);
  }
}

function entryOf(entries: ServerEntries, name: string): unknown {
  const entry = entries.get(name);
  if (entry) return entry.value;
  const known = entries.size ? `The servers are: ${[...entries.keys()].join(', ')}.` : 'Add one with `helve mcp add`.';
  throw new UserError(`There is no MCP server called ${name}. ${known}`);
}

function linesFor(state: ServerState, servers: Servers | undefined): string[] {
  const { name } = state;
  if (state.status === 'failed') {
    const remedies = {
      login: ` Run \`helve mcp login ${name}\`, or /mcp login ${name} in the terminal.`,
      time: ' To wait longer, raise the setting mcpStartTimeoutMs.',
    };
    return [`failed. ${state.reason}${state.needs ? remedies[state.needs] : ''}`];
  }
  if (state.status !== 'connected') return [state.status];
  const { prompts = [], resources = [] } = servers?.catalogs().find((catalog) => catalog.name === name) ?? {};
  const offers = [pluralize(state.tools.length, 'tool')];
  if (prompts.length) offers.push(pluralize(prompts.length, 'prompt'));
  if (resources.length) offers.push(pluralize(resources.length, 'resource'));
  return [`connected, ${offers.join(', ')}`, ...state.skipped.map((why) => `  Left out: ${why}`)];
}
