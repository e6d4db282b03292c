import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '@helve/core';
import { isGuardEvent } from '../../agent/hooks/types.ts';
import { namesIn } from '../../agent/markdown-files/files.ts';
import { projectFolders } from '../../agent/project.ts';
import { claudePath } from '../locations.ts';
import { readClaudeSettings } from './claude.ts';
import { type Entry, kindOf } from './fields.ts';
import { anchoredAt } from './path-rules.ts';
import { type Reporter, readEntries } from './read.ts';

export const LOCAL_SETTINGS = '.helve/settings.local.json';
export const SERVERS_FILE = '.mcp.json';
const PROJECT_TOOLS = '.helve/tools';
/** The tools are read before they are trusted, and a link among them can lead to a whole disk. */
const TOOLS_LIMIT = { files: 2000, bytes: 50 * 2 ** 20 };

/** The project's entries, trusted or not, from the lowest precedence to the highest. */
export function readProjectEntries(workspace: string, reporter: Reporter): Entry[] {
  const foldersAbove = projectFolders(workspace).slice(0, -1);
  return [
    ...foldersAbove.flatMap((folder) => guardsIn(folder, reporter)),
    ...serversIn(workspace, reporter),
    ...settingsIn(workspace, reporter),
    ...toolsEntryIn(workspace, reporter),
  ];
}

function settingsIn(folder: string, reporter: Reporter): Entry[] {
  const inFolder = (files: string[]): string[] => files.map((file) => path.join(folder, file));
  return [
    ...inFolder(['.claude/settings.json', '.claude/settings.local.json'])
      // In the home folder, the first of these is the user's own file.
      .filter((file) => file !== claudePath('settings.json'))
      .flatMap((file) => readClaudeSettings(file, reporter)),
    ...inFolder(['.helve/settings.json', LOCAL_SETTINGS]).flatMap((file) => readEntries(file, reporter)),
  ];
}

/** Of a folder above the workspace only the guards apply: its restrictions, and the hooks that can refuse something. */
function guardsIn(folder: string, reporter: Reporter): Entry[] {
  return settingsIn(folder, reporter).flatMap((entry) => {
    if (kindOf(entry) === 'restriction') return { ...entry, value: anchoredAt(folder, String(entry.value)) };
    if (entry.key !== 'hooks') return [];
    if (isGuardEvent(entry.name)) return entry;
    reporter.unsupported.add(entry.source, `${entry.name} hooks of a folder above the workspace`);
    return [];
  });
}

function serversIn(workspace: string, reporter: Reporter): Entry[] {
  const folder = path.join(workspace, '.claude/mcp-configs');
  const configs = namesIn(folder).filter((name) => name.endsWith('.json'));
  return [...configs.map((name) => path.join(folder, name)), path.join(workspace, SERVERS_FILE)].flatMap((file) => {
    try {
      return readEntries(file, { ...reporter, only: ['mcpServers'] });
    } catch (error) {
      reporter.onProblem(messageOf(error));
      return [];
    }
  });
}

/** One entry that changes whenever the code in the project's tools folder does. */
function toolsEntryIn(workspace: string, { onProblem }: Reporter): Entry[] {
  const source = path.join(workspace, PROJECT_TOOLS);
  try {
    const names = namesIn(source);
    return names.length ? [{ key: 'tools', name: names.join(', '), value: hashOfTree(source), source }] : [];
  } catch (error) {
    onProblem(`The tools in ${source} are not loaded: ${messageOf(error)}.`);
    return [];
  }
}

function hashOfTree(source: string): string {
  const left = { ...TOOLS_LIMIT };
  const hash = new Bun.CryptoHasher('sha256');
  const visited = new Set<string>();
  const visit = (file: string): void => {
    const info = fs.statSync(file, { throwIfNoEntry: false });
    left.bytes -= info?.isFile() ? info.size : 0;
    if (--left.files < 0 || left.bytes < 0) throw new Error('outside node_modules, it holds over 2,000 files or 50 MB');
    hash.update(`${path.relative(source, file)}\0${info?.isFile() ? info.size : ''}\0`);
    if (info?.isFile()) hash.update(fs.readFileSync(file));
    if (!info?.isDirectory() || visited.has(fs.realpathSync(file))) return;
    visited.add(fs.realpathSync(file));
    for (const name of namesIn(file)) if (name !== 'node_modules') visit(path.join(file, name));
  };
  visit(source);
  return hash.digest('hex');
}
