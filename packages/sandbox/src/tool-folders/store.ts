// Each project has a store, which holds what its commands wrote to the tools' folders:
//
//   project             The path of the project. Commands cannot reach it.
//   locks/              Who is using the store.
//   overlays/NAME/      The writable layer of an overlay on the user's folder.
//   plain/NAME/         A folder that commands use in place of the user's.
//
// Commands control the contents of the last two, so Helve never reads or runs a file in them.

import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { acquireLock, attempt, type Environment, sha256, toolStoresFolder } from '@helve/system';
import { readTextOrEmpty, removeTree } from '../paths.ts';

export interface ToolStore {
  path: string;
  project: string;
}

/** Creates a project's store in `parent` if it is missing, and returns its path. */
export function createToolStore(parent: string, project: string): string {
  const name = basename(project).replace(/[^\w.-]/g, '_');
  const path = join(parent, `${name.slice(0, 40)}-${sha256(project).slice(0, 12)}`);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  writeFileSync(join(path, 'project'), project);
  return path;
}

/** Takes the right to mount a store's overlays, as two mounts of one layer break each other. Throws if it is taken. */
export const lockOverlays = (store: string): (() => void) => acquireLock(join(store, 'locks'), 'overlays');

export function listToolStores(env: Environment): ToolStore[] {
  const parent = toolStoresFolder(env);
  return (attempt(() => readdirSync(parent)) ?? [])
    .map((name) => ({ path: join(parent, name), project: readTextOrEmpty(join(parent, name, 'project')) }))
    .filter(({ project }) => project);
}

/** Throws a `LockHeldError` if a running Helve has the store's overlays mounted. */
export function removeToolStore({ path }: ToolStore): void {
  lockOverlays(path);
  removeTree(path);
}
