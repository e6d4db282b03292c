import type { Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { type SearchScope, ToolError } from '@helve/core';
import type { Guard } from '@helve/core/guard';
import { findRepository } from '@helve/system';
import { statOf } from '../files/reader.ts';
import { didYouMean } from '../files/suggest-path.ts';
import { compileGlob, leavesFolder, rebase } from './glob.ts';

/** Where one search looks, once the guard has cleared it. */
export interface Scope {
  folder: string;
  /** Set if the search is aimed at one file. */
  file?: string;
  /** What tells ripgrep where to look. They come last. */
  args: string[];
  /** The absolute form of a path that ripgrep printed, unless it must be left out. */
  admit(printed: string): string | undefined;
}

export async function openScope(query: SearchScope, guard: Guard): Promise<Scope> {
  let { glob } = query;
  let folder = await guard.authorizePath({ kind: 'search', path: query.path });
  if (glob && leavesFolder(glob)) {
    const moved = rebase(folder, glob);
    glob = moved.glob;
    folder = await guard.authorizePath({ kind: 'search', path: moved.folder });
  }

  const stats = requireStats(folder, guard);
  if (stats.isFile()) {
    // A secret file is not left out when it is asked for by name: it is asked about.
    const file = await guard.authorizePath({ kind: 'read', path: folder });
    return { folder: dirname(file), file, args: ['--text', '--', file], admit: () => file };
  }
  if (!stats.isDirectory()) throw new ToolError(`${folder} is a pipe, socket or device. Search a file or a folder.`);

  const filter = glob ? await compileGlob(glob) : undefined;
  const prefix = join(folder, '/');
  return {
    folder,
    args: [
      '--hidden',
      '--glob=!.git',
      // Inside a repository this flag would also apply the ignore files that lie above it.
      ...(findRepository(folder) ? [] : ['--no-require-git']),
      ...(query.type ? [`--type=${query.type}`] : (filter?.nameFlags ?? [])),
      ...(filter?.depthFlags ?? []),
      './',
    ],
    admit(printed) {
      const path = printed.slice('./'.length);
      if (filter && !filter.matches(path)) return undefined;
      return guard.isHidden(prefix + path) ? undefined : prefix + path;
    },
  };
}

function requireStats(path: string, guard: Guard): Stats {
  const stats = statOf({ path, realPath: path });
  if (stats) return stats;
  const fallback = /[*?{]/.test(path) ? 'path is literal: put wildcards in the glob.' : 'Check the path.';
  throw new ToolError(`${path} does not exist. ${didYouMean(path, guard) ?? fallback}`);
}
