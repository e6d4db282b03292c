import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expandHome } from '@helve/core/guard';
import { attempt } from '@helve/system';
import type { ServerConfig } from './config.ts';

/**
 * The answer to `roots/list`, or undefined if the server is not offered roots. Servers such as `server-filesystem`
 * replace the folders in their arguments by the roots. So a server with such folders gets roots only if its entry asks
 * for them, and then those folders are among them.
 */
export function rootsFor(
  config: ServerConfig,
  folders: readonly string[],
  cwd: string,
): { uri: string; name: string }[] | undefined {
  const paths =
    config.type === 'stdio' ? config.args.map((arg) => path.resolve(cwd, config.cwd, expandHome(arg, homedir()))) : [];
  const given = paths.filter((each) => attempt(() => fs.statSync(each).isDirectory()));
  const roots = [...new Set([...folders, ...given])];
  const isOffered = config.roots ?? given.length === 0;
  if (!isOffered) return undefined;
  return roots.map((folder) => ({ uri: pathToFileURL(folder).href, name: path.basename(folder) }));
}
