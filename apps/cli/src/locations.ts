import os from 'node:os';
import path from 'node:path';

function xdgFolder(variable: string, fallback: string): string {
  const given = process.env[variable];
  return path.join(given && path.isAbsolute(given) ? given : path.join(os.homedir(), fallback), 'helve');
}

export const configPath = (...parts: string[]): string => path.join(xdgFolder('XDG_CONFIG_HOME', '.config'), ...parts);

export const dataPath = (...parts: string[]): string => path.join(xdgFolder('XDG_DATA_HOME', '.local/share'), ...parts);

export const cachePath = (): string => xdgFolder('XDG_CACHE_HOME', '.cache');

/** A file name that stands for one workspace: readable, and different for folders of the same name. */
export function workspaceKey(workspace: string): string {
  const name = path
    .basename(workspace)
    .replace(/[^\w.-]+/g, '_')
    .slice(0, 40);
  return `${name}-${Bun.SHA256.hash(workspace, 'hex').slice(0, 16)}`;
}
