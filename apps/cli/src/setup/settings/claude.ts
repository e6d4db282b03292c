// Reads Claude Code's settings files.
import fs from 'node:fs';
import { messageOf } from '@helve/core';
import { decodeText } from '@helve/system';
import { claudePath, claudeStateFile } from '../locations.ts';
import type { Entry } from './fields.ts';
import { withAnyDepthRule } from './path-rules.ts';
import { type Reporter, readEntries } from './read.ts';

const SHARED_KEYS = ['permissions', 'hooks', 'disableAllHooks', 'env'];
/** Where an organisation puts the settings that it imposes on Claude Code. */
const MANAGED_FILE = `${process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code'}/managed-settings.json`;

export function readClaudeSettings(file: string, reporter: Reporter): Entry[] {
  return readEntries(file, { ...reporter, only: SHARED_KEYS }).flatMap(withAnyDepthRule);
}

/** The user's and their organisation's Claude Code settings, and the MCP servers that they added for all projects or for this one. */
export function readClaudeUserEntries(workspace: string, reporter: Reporter, managedFile = MANAGED_FILE): Entry[] {
  const settings = [claudePath('settings.json'), managedFile].flatMap((file) => readClaudeSettings(file, reporter));
  return [...settings, ...userServers(workspace, reporter)];
}

/** This file is Claude Code's own state. It can be megabytes long, so it is not parsed as a settings file is. */
function userServers(workspace: string, { onProblem }: Reporter): Entry[] {
  const source = claudeStateFile();
  try {
    if (!fs.statSync(source, { throwIfNoEntry: false })?.isFile()) return [];
    const state = JSON.parse(decodeText(fs.readFileSync(source)).trim() || '{}');
    const servers = { ...state.mcpServers, ...state.projects?.[workspace]?.mcpServers };
    return Object.entries(servers).map(([name, value]) => ({ key: 'mcpServers', name, value, source }));
  } catch (error) {
    onProblem(`Any MCP servers in ${source} are ignored: ${messageOf(error)}.`);
    return [];
  }
}
