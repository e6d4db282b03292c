import os from 'node:os';
import path from 'node:path';
import { helveFolder } from '@helve/system';

export const configPath = (...parts: string[]): string =>
  path.join(helveFolder('config', process.env, os.homedir()), ...parts);

export const dataPath = (...parts: string[]): string =>
  path.join(helveFolder('data', process.env, os.homedir()), ...parts);

export const cachePath = (): string => helveFolder('cache', process.env, os.homedir());

/** A file name that stands for one workspace: readable, and different for folders of the same name. */
export function workspaceKey(workspace: string): string {
  const name = path
    .basename(workspace)
    .replace(/[^\w.-]+/g, '_')
    .slice(0, 40);
  return `${name}-${Bun.SHA256.hash(workspace, 'hex').slice(0, 16)}`;
}
