// A repository has one common git folder. Each linked worktree and each submodule has another, below that one.
import { resolve } from 'node:path';
import { attempt, findRepository, repositoryAt } from '@helve/system';
import { statsOf } from '../observe.ts';
import { listNames, parentOf } from '../paths.ts';
import type { Store } from '../store/store.ts';
import { readText } from './refs.ts';

const LINKED_WORKTREE = /(?<!\/modules)\/worktrees\/[^/]+$/;

export const pathIn = (gitDir: string, path: string): string => (path === '.' ? gitDir : `${gitDir}/${path}`);

export const commonDirOf = (gitDir: string): string => gitDir.replace(LINKED_WORKTREE, '');

/**
 * The git folders of the workspace's repository, and of the repositories whose top folders are given. A command can write
 * a `.git` file that points anywhere, so only the workspace's own may lead out of the recorded folders.
 */
export function findGitFolders(store: Store, tops: Iterable<string>): string[] {
  const own = findRepository(store.workspace);
  const nested = Array.from(tops, (top) => repositoryAt(top)).filter(
    (found) => found && (found.commonDir === `${found.top}/.git` || store.isBelowRoot(found.commonDir)),
  );
  const commonDirs = new Set([own, ...nested].flatMap((found) => found?.commonDir ?? []));
  return [...commonDirs].filter(hasHead).flatMap(withInnerFolders);
}

/** The git folders of a repository's worktrees that are neither around the workspace nor in a recorded folder. */
export function otherWorktrees(store: Store, commonDir: string): string[] {
  const own = findRepository(store.workspace);
  const isOther = (gitDir: string): boolean => {
    if (gitDir === own?.gitDir) return false;
    if (gitDir === commonDir) return commonDir === own?.commonDir && !store.isBelowRoot(commonDir);
    return !store.isBelowRoot(resolve(gitDir, readText(`${gitDir}/gitdir`) ?? '/'));
  };
  return [commonDir, ...foldersIn(`${commonDir}/worktrees`)].filter(isOther);
}

const hasHead = (folder: string): boolean => typeof statsOf(`${folder}/HEAD`) === 'object';

function withInnerFolders(gitDir: string): string[] {
  // A submodule's name can contain slashes.
  const below = (folder: string): string[] =>
    foldersIn(folder).flatMap((inner) => (hasHead(inner) ? withInnerFolders(inner) : below(inner)));
  return [gitDir, ...below(`${gitDir}/modules`), ...below(`${gitDir}/worktrees`)];
}

function foldersIn(folder: string): string[] {
  const names = isFolder(folder) ? attempt(() => listNames(folder)) : undefined;
  return (names ?? []).map((name) => `${folder}/${name}`).filter(isFolder);
}

export function isFolder(path: string): boolean {
  const stats = statsOf(path);
  return typeof stats === 'object' && stats.isDirectory();
}

/** The nearest of a path's parents that is a link or a file, so that nothing may be read or written below it. */
export function blockingParent(path: string): string | undefined {
  const parent = parentOf(path);
  if (parent === path) return undefined;
  const stats = statsOf(parent);
  return typeof stats === 'object' && !stats.isDirectory() ? parent : blockingParent(parent);
}
