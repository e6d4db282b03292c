import { isAbsolute, join } from 'node:path';
import type { Environment } from './environment.ts';

/** Whether `path` is `folder` or lies under it. Both are absolute and normalised, or both relative. */
export const isWithin = (path: string, folder: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');

/** From `folder` if it lies under it, else as it is. */
export const pathFrom = (folder: string, path: string): string =>
  path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;

const XDG = {
  config: { variable: 'XDG_CONFIG_HOME', usual: '.config' },
  data: { variable: 'XDG_DATA_HOME', usual: '.local/share' },
  cache: { variable: 'XDG_CACHE_HOME', usual: '.cache' },
};

/** Where Helve keeps its own files of one kind. */
export function ownFolder(kind: keyof typeof XDG, env: Environment, home: string): string {
  const given = env[XDG[kind].variable];
  return join(given && isAbsolute(given) ? given : join(home, XDG[kind].usual), 'helve');
}
