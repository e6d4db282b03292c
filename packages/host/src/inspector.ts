import { lstatSync, readdirSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { expandHome, type Inspector } from '@helve/core/guard';
import { attempt, type Environment, runGit } from '@helve/system';

/** Linux gives up on a path after this many links. */
const MAX_LINKS = 40;

export function createInspector(env: Environment, writableFolders?: readonly string[]): Inspector {
  const home = env.HOME || homedir();
  return {
    realPath(path, cwd) {
      const expanded = expandHome(path, home);
      return realPath(isAbsolute(expanded) ? expanded : `${cwd}/${expanded}`);
    },
    kindOf(path) {
      const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
      return stats && kindOf(stats);
    },
    entries(folder) {
      const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
      return entries.map((each) => ({ name: each.name, isFolder: each.isDirectory(), isLink: each.isSymbolicLink() }));
    },
    git: (args, cwd) => runGit(args, cwd, { env, writableFolders }),
  };
}

export function kindOf(stats: Pick<Stats, 'isFile' | 'isDirectory'>): 'file' | 'folder' | 'special' {
  if (stats.isFile()) return 'file';
  return stats.isDirectory() ? 'folder' : 'special';
}

/** Resolves one name at a time, as the kernel does: `link/..` is the parent of the link's target, which need not exist. */
function realPath(absolute: string): string {
  const pending = absolute.split('/').reverse();
  let resolved = '/';
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '' || name === '.') continue;
    const next = name === '..' ? dirname(resolved) : join(resolved, name);
    const target = linkTarget(next);
    if (target === undefined) {
      resolved = next;
      continue;
    }
    // Return the unresolved link, so that opening it fails with the system's own error.
    if (++links > MAX_LINKS) return next;
    if (isAbsolute(target)) resolved = '/';
    pending.push(...target.split('/').reverse());
  }
  return resolved;
}

function linkTarget(path: string): string | undefined {
  return attempt(() => (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined));
}
