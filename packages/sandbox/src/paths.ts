// Looks at files that a command may have removed, replaced or made unreadable. None of these throws.

import { lstatSync, readFileSync, type Stats, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { isWithin } from '@helve/core';
import { attempt } from '@helve/system';

export function lstatOf(path: string): Stats | undefined {
  return attempt(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** Differs once the path leads to another file or folder, or the file has changed. */
export function stampOf(path: string): string {
  const stats = lstatOf(path);
  if (!stats) return '';
  if (stats.isDirectory()) return `${stats.dev}:${stats.ino}:${stats.birthtimeMs}`;
  return `${stats.dev}:${stats.ino}:${stats.size}:${stats.ctimeMs}`;
}

/** Empty unless it is a readable, ordinary file. */
export function textOf(path: string): string {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

export const isInAny = (path: string, folders: readonly string[]): boolean =>
  folders.some((folder) => isWithin(path, folder));

/** The folders above a path, nearest first, without the root. */
export function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let parent = dirname(path); parent !== '/'; parent = dirname(parent)) parents.push(parent);
  return parents;
}

/** The paths that are not inside another of them. */
export function outermost(paths: readonly string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => path === '/' || !(all.has('/') || parentsOf(path).some((each) => all.has(each))));
}
