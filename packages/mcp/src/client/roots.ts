import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { attempt } from '@helve/system';
import type { ServerConfig } from './config.ts';

/**
 * The answer to `roots/list`. A folder in a local server's arguments is a root too, because servers such as
 * `server-filesystem` replace the folders that they were started with by the roots.
 */
export function listRoots(
  folders: readonly string[],
  config: ServerConfig,
  cwd: string,
): { uri: string; name: string }[] {
  const given = config.type === 'stdio' ? config.args.map((arg) => path.resolve(cwd, config.cwd, expandHome(arg))) : [];
  const roots = new Set([...folders, ...given.filter((each) => attempt(() => fs.statSync(each).isDirectory()))]);
  return [...roots].map((folder) => ({ uri: pathToFileURL(folder).href, name: path.basename(folder) }));
}

const expandHome = (arg: string): string => arg.replace(/^~(?=\/|$)/, homedir);
