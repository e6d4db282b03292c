import { lstatSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, findRepository, type ProgramSearch, runGit } from '@helve/system';

/** The files under a folder that git tracks although they match an ignore pattern, as ripgrep would print them. */
export async function listTrackedButIgnored(folder: string, search: ProgramSearch): Promise<string[]> {
  if (!findRepository(folder)) return [];
  const listing = await runGit(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'], folder, search);
  return [...new Set(listing?.split('\0').slice(0, -1))].flatMap((name) =>
    isPlainFile(join(folder, name)) ? `./${name}` : [],
  );
}

/** Ripgrep follows the links in a path that it is given, and one could lead out of the folder that was authorized. */
const isPlainFile = (path: string): boolean =>
  attempt(() => lstatSync(path).isFile() && realpathSync.native(path) === path) ?? false;
