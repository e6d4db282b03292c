import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Environment } from './environment.ts';

const XDG_FOLDERS = {
  config: { variable: 'XDG_CONFIG_HOME', fallback: '.config' },
  data: { variable: 'XDG_DATA_HOME', fallback: '.local/share' },
  cache: { variable: 'XDG_CACHE_HOME', fallback: '.cache' },
};

/** The folder in which Helve keeps its own files of one kind. The XDG specification ignores a relative path. */
export function helveFolder(
  kind: keyof typeof XDG_FOLDERS,
  env: Environment = process.env,
  home = env.HOME || homedir(),
): string {
  const { variable, fallback } = XDG_FOLDERS[kind];
  const base = env[variable];
  return join(base && isAbsolute(base) ? base : join(home, fallback), 'helve');
}

/** Holds, for each project, what sandboxed commands wrote to their cache, config and data folders. */
export const toolStoresFolder = (env: Environment, home?: string): string =>
  join(helveFolder('cache', env, home), 'tools');
