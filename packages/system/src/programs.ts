// Finds the programs that Helve runs outside the sandbox for its own work. Running one that a sandboxed command
// wrote would let that command escape.
import { accessSync, constants, readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { expandHome, isInAny } from '@helve/core/guard';
import type { Environment } from './environment.ts';
import { attempt } from './errors.ts';
import { findRepository } from './repository.ts';
import { toolStoresFolder } from './xdg.ts';

export interface ProgramSearch {
  env: Environment;
  /**
   * The absolute paths of the folders that sandboxed commands can write, the workspace included. The repositories
   * around them, the temporary folder and the tools' stores are added. If the list is not known, only system programs
   * are trusted.
   */
  writableFolders?: readonly string[];
}

export const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';

/** Always trusted: only root can write to these, and nothing could run without them. */
const SYSTEM_FOLDERS = [...SYSTEM_PATH.split(':'), '/nix/store', '/gnu/store'];
/** Searched before the rest of PATH, which may include another project's `.venv/bin` that a command wrote earlier. */
const PREFERRED_FOLDERS = [...SYSTEM_FOLDERS, '/usr/local', '/opt/homebrew', '/opt/local', '/home/linuxbrew'];
const MAX_LINKS = 40;

/** The folders on PATH, without relative entries, which would let a repository supply its own programs. */
export const searchPath = (env: Environment): string[] => (env.PATH ?? SYSTEM_PATH).split(':').filter(isAbsolute);

/** The workspace and the other writable folders, which are given as in the settings: relative, or starting with `~`. */
export function resolveWritableFolders(workspace: string, others: readonly string[], env: Environment): string[] {
  return [workspace, ...others.map((path) => resolve(workspace, expandHome(path, env.HOME || homedir())))];
}

/** The search for a workspace in which commands may also write the `others` folders. */
export const programSearchFor = (
  workspace: string,
  others: readonly string[],
  env: Environment = process.env,
): ProgramSearch => ({
  env,
  writableFolders: resolveWritableFolders(workspace, others, env),
});

/** The absolute path of a program on PATH that no sandboxed command can have written. */
export function findTrustedProgram(name: string, search: ProgramSearch): string | undefined {
  return findTrustedPrograms(name, search)[0];
}

/** Like `findTrustedProgram`, but it also searches the system's folders, which the user's PATH may leave out. */
export const findUtility = (name: string, search: ProgramSearch): string | undefined =>
  findTrustedProgram(name, { ...search, env: { ...search.env, PATH: `${SYSTEM_PATH}:${search.env.PATH ?? ''}` } });

/** Every trusted program with this name, the preferred ones first. */
export function findTrustedPrograms(name: string, search: ProgramSearch): string[] {
  const candidates = searchPath(search.env)
    .map((folder) => join(folder, name))
    .filter(isExecutable);
  const trusted = candidates.flatMap((path) => trustedLocation(path, search) ?? []);
  return [...new Set([...trusted.filter((path) => isInAny(path, PREFERRED_FOLDERS)), ...trusted])];
}

/**
 * The path by which to run a program, or undefined if a sandboxed command can have written it. Links are followed to
 * the last one with the program's name: busybox acts on that name, and a link to a different program is refused.
 */
export function trustedLocation(program: string, search: ProgramSearch): string | undefined {
  const chain = linkChain(program);
  const needed = chain.slice(chain.findLastIndex((path) => basename(path) === basename(program)));
  return needed.every((path) => isInAny(path, SYSTEM_FOLDERS) || !isWritable(path, search)) ? needed[0] : undefined;
}

export function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function isWritable(path: string, { env, writableFolders }: ProgramSearch): boolean {
  if (!writableFolders) return true;
  // On Linux, sandboxed commands get a private /tmp, which is stored in the temporary folder.
  const temporary = [env.TMPDIR || '/tmp', ...(process.platform === 'darwin' ? ['/tmp', '/var/folders'] : [])];
  const folders = writableFolders.map(realPath);
  const disposable = [...temporary, toolStoresFolder(env)].map(realPath);
  return isInAny(path, [...folders, ...folders.flatMap(repositoryFolders), ...disposable]);
}

/** Outer repositories are included, because a command can create a `.git` that hides them. */
function repositoryFolders(folder: string): string[] {
  const repository = findRepository(folder);
  if (!repository) return [];
  const { top, commonDir } = repository;
  return [top, commonDir, ...(top === '/' ? [] : repositoryFolders(dirname(top)))];
}

/** The path and each link target after it, with the links in their folders resolved. */
function linkChain(start: string): string[] {
  const chain: string[] = [];
  for (let next: string | undefined = start; next !== undefined && chain.length <= MAX_LINKS; ) {
    const path: string = join(realPath(dirname(next)), basename(next));
    chain.push(path);
    const target = attempt(() => readlinkSync(path));
    next = target === undefined || isAbsolute(target) ? target : `${dirname(path)}/${target}`;
  }
  return chain;
}

const realPath = (path: string): string => attempt(() => realpathSync.native(path)) ?? path;
