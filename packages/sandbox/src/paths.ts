// Helpers for paths that a command may have removed, replaced or made unreadable. Only `removeTree` throws.

import { chmodSync, lstatSync, readdirSync, readFileSync, rmSync, type Stats, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isWithin } from '@helve/core/guard';
import { attempt } from '@helve/system';

/** On Linux, commands get private versions of these folders, because the real ones hold sockets and others' secrets. */
export const PRIVATE_FOLDERS = ['/tmp', '/run', '/dev/shm'];

export function lstatOf(path: string): Stats | undefined {
  return attempt(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** Returns a string that changes when the path is replaced or, for a file, when the file is modified. */
export function fingerprintOf(path: string): string {
  const stats = lstatOf(path);
  if (!stats) return '';
  if (stats.isDirectory()) return `${stats.dev}:${stats.ino}:${stats.birthtimeMs}`;
  return `${stats.dev}:${stats.ino}:${stats.size}:${stats.ctimeMs}`;
}

/** Returns the text of a readable regular file, or an empty string. */
export function readTextOrEmpty(path: string): string {
  return attempt(() => (statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'utf8') : '')) ?? '';
}

/** Whether either path contains the other. */
export const overlaps = (a: string, b: string): boolean => isWithin(a, b) || isWithin(b, a);

/** Returns the ancestors of a path, nearest first, without the root. */
export function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let parent = dirname(path); parent !== '/'; parent = dirname(parent)) parents.push(parent);
  return parents;
}

/** Removes each path that is inside another path of the list. */
export function outermost(paths: readonly string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => path === '/' || !(all.has('/') || parentsOf(path).some((each) => all.has(each))));
}

export function removeTree(folder: string): void {
  makeWritable(folder);
  rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
}

/** Makes every folder writable. A read-only folder, such as one in Go's module cache, cannot be emptied. */
function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) makeWritable(join(folder, entry.name));
  }
}
