// Loads MCP servers and custom tools. Their code is imported only if the settings name any.
import fs from 'node:fs';
import path from 'node:path';
import type { Tool } from '@helve/core';
import { expandHome } from '@helve/core/guard';
import type { ConnectOptions } from '@helve/mcp';
import type { McpServers } from '../../agent/mcp/types.ts';
import type { Notices } from '../../agent/notices.ts';
import type { Flags } from '../flags.ts';
import { configPath, homePath } from '../locations.ts';
import type { Settings } from '../settings/settings.ts';
import type { ServerEntries } from './mcp.ts';

/** A cold `npx` can take most of a minute. */
const DEFAULT_START_TIMEOUT_MS = 120_000;

/** Of two entries with one name, the later one is used. */
export const serverEntries = (settings: Settings): ServerEntries =>
  new Map(settings.under('mcpServers').map((entry) => [entry.name ?? '', entry]));

export async function startServers(
  settings: Settings,
  options: ConnectOptions & { cwd: string },
  notices: Notices,
  startAfter?: Promise<void>,
): Promise<McpServers | undefined> {
  const entries = serverEntries(settings);
  if (!entries.size) return undefined;
  const deadlineMs = settings.value('mcpStartTimeoutMs') ?? DEFAULT_START_TIMEOUT_MS;
  const added = settings.list('permissions.additionalDirectories');
  const roots = [options.cwd, ...added.map((folder) => path.resolve(options.cwd, expandHome(folder, homePath())))];
  return (await import('./mcp.ts')).startMcpServers(
    entries,
    { ...options, deadlineMs, roots },
    notices.add,
    startAfter,
  );
}

export async function customTools(
  settings: Settings,
  flags: Flags,
  notices: Notices,
  isInTerminal?: boolean,
): Promise<{ tool: Tool; file: string }[]> {
  const folders = [configPath('tools'), ...settings.under('tools').map(({ source }) => source)].filter((folder) =>
    fs.existsSync(folder),
  );
  const modules = flags.tool ?? [];
  if (!folders.length && !modules.length) return [];
  const { loadCustomTools } = await import('./custom-tools.ts');
  return loadCustomTools({ folders, modules, cwd: process.cwd(), isInTerminal, onProblem: notices.add });
}
