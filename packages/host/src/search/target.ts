import type { Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { type SearchScope, ToolError } from '@helve/core';
import type { Guard } from '@helve/core/guard';
import { findRepository } from '@helve/system';
import { statOf } from '../files/reader.ts';
import { didYouMean } from '../files/suggest-path.ts';
import { compileGlob, leavesFolder, rebase } from './glob.ts';

/** The folder or file to search, after the guard has authorized it. */
export interface SearchTarget {
  folder: string;
  /** Set if only one file is searched. */
  file?: string;
  /** The flags that choose which files ripgrep searches. */
  flags: string[];
  /** Makes a path that ripgrep printed absolute. Returns undefined if it must be omitted from the results. */
  resolveResult(printed: string): string | undefined;
}

export async function authorizeTarget(query: SearchScope, guard: Guard): Promise<SearchTarget> {
  let { glob } = query;
  let folder = await guard.authorizePath({ kind: 'search', path: query.path });
  if (glob && leavesFolder(glob)) {
    const moved = rebase(folder, glob);
    glob = moved.glob;
    folder = await guard.authorizePath({ kind: 'search', path: moved.folder });
  }

  const stats = requireStats(folder, guard);
  if (stats.isFile()) {
    // A secret file that is requested by name needs the same permission as reading it.
    const file = await guard.authorizePath({ kind: 'read', path: folder });
    return { folder: dirname(file), file, flags: ['--text'], resolveResult: () => file };
  }
  if (!stats.isDirectory()) throw new ToolError(`${folder} is a pipe, socket or device. Search a file or a folder.`);

  const filter = glob ? await compileGlob(glob) : undefined;
  const prefix = join(folder, '/');
  return {
    folder,
    flags: [
      '--hidden',
      '--glob=!.git',
      // Inside a repository, this flag would also apply the ignore files above the repository.
      ...(findRepository(folder) ? [] : ['--no-require-git']),
      ...(query.type ? [`--type=${query.type}`] : (filter?.nameFlags ?? [])),
      ...(filter?.depthFlags ?? []),
    ],
    resolveResult(printed) {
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
