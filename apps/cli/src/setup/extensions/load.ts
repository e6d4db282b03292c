// Loads MCP servers and custom tools. Their code is imported only if the settings name any.
import fs from 'node:fs';
import type { Tool } from '@helve/core';
import type { ConnectOptions } from '@helve/mcp';
import type { Notices } from '../../agent/notices.ts';
import type { McpServers } from '../../agent/toolset.ts';
import type { Flags } from '../flags.ts';
import { configPath } from '../locations.ts';
import type { Settings } from '../settings/settings.ts';

export async function startServers(
  settings: Settings,
  options: ConnectOptions,
  notices: Notices,
  startAfter?: Promise<void>,
): Promise<McpServers | undefined> {
  const sources = settings
    .under('mcpServers')
    .map(({ source, name = '', value }) => ({ file: source, servers: { [name]: value } }));
  if (!sources.length) return undefined;
  return (await import('./mcp.ts')).startMcpServers(sources, options, notices.add, startAfter);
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
