// Adds and removes entries of `mcpServers` in the user's files.
import path from 'node:path';
import { findNodeAtLocation } from 'jsonc-parser';
import { UserError } from '../../agent/errors.ts';
import { configPath } from '../locations.ts';
import { readDocument } from './document.ts';
import { editSettings, withoutMember, withValue } from './edit.ts';
import type { Entry } from './fields.ts';
import { LOCAL_SETTINGS, SERVERS_FILE } from './project.ts';
import { readTrusted, storeTrusted } from './trust.ts';

export type ServerScope = 'local' | 'project' | 'user';
const SCOPES: ServerScope[] = ['local', 'project', 'user'];

const fileOf = (workspace: string, scope: ServerScope): string =>
  scope === 'user'
    ? configPath('settings.json')
    : path.join(workspace, scope === 'local' ? LOCAL_SETTINGS : SERVERS_FILE);

function hasServer(file: string, name: string): boolean {
  const root = readDocument(file)?.root;
  return root !== undefined && findNodeAtLocation(root, ['mcpServers', name]) !== undefined;
}

/** Returns the file. Of what the file holds, only this entry becomes trusted. */
export function addServer(workspace: string, scope: ServerScope, name: string, value: object): string {
  const file = fileOf(workspace, scope);
  if (hasServer(file, name))
    throw new UserError(`${file} already has a server called ${name}. Remove it first, or choose another name.`);
  editSettings(file, scope === 'user' ? undefined : workspace, (text) => withValue(text, ['mcpServers', name], value));
  if (scope !== 'user') replaceTrusted(workspace, file, name, [{ key: 'mcpServers', name, value, source: file }]);
  return file;
}

/** Returns the file. Without a scope, exactly one file must have the server. */
export function removeServer(workspace: string, scope: ServerScope | undefined, name: string): string {
  const searched = scope ? [scope] : SCOPES;
  const [found, ...others] = searched.filter((each) => hasServer(fileOf(workspace, each), name));
  if (!found) {
    const files = searched.map((each) => fileOf(workspace, each)).join(', ');
    throw new UserError(`There is no server called ${name} in ${files}. \`helve mcp list\` shows each server's file.`);
  }
  if (others.length)
    throw new UserError(`${name} is in the scopes ${[found, ...others].join(' and ')}. Choose one with --scope.`);
  const file = fileOf(workspace, found);
  editSettings(file, found === 'user' ? undefined : workspace, (text) => withoutMember(text, ['mcpServers', name]));
  if (found !== 'user') replaceTrusted(workspace, file, name, []);
  return file;
}

function replaceTrusted(workspace: string, file: string, name: string, added: Entry[]): void {
  const trusted = readTrusted(workspace);
  const isReplaced = (old: Entry): boolean => old.key === 'mcpServers' && old.name === name && old.source === file;
  if (trusted || added.length)
    storeTrusted(workspace, [...(trusted ?? []).filter((old) => !isReplaced(old)), ...added]);
}
