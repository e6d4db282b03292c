import fs from 'node:fs';
import path from 'node:path';
import { messageOf, quoteIfUnprintable } from '@helve/core';
import { listToolStores, removeToolStore, type ToolStore } from '@helve/host';
import { attempt, LockHeldError } from '@helve/system';
import { print, warn } from '../frontends/print.ts';
import type { Flags } from '../setup/flags.ts';
import { workspaceOf } from '../setup/settings/flags.ts';

/** `helve caches`: lists what sandboxed commands have written to their cache, config and data folders. */
export function listCaches(): number {
  const stores = listToolStores(process.env);
  if (stores.length === 0) print('No project has a cache.');
  for (const store of stores) {
    print(`${(sizeOf(store.path) / 2 ** 20).toFixed(1).padStart(7)} MB  ${quoteIfUnprintable(store.project)}`);
    print(`${' '.repeat(10)}  in ${store.path}`);
  }
  return 0;
}

/** `helve caches clear`. */
export function clearCaches(all: boolean, flags: Flags): number {
  const workspace = fs.realpathSync(workspaceOf(flags));
  const stores = listToolStores(process.env).filter(({ project }) => all || project === workspace);
  if (stores.length === 0) print(all ? 'No project has a cache.' : 'This project has no cache.');
  return stores.map(clear).every(Boolean) ? 0 : 1;
}

function clear(store: ToolStore): boolean {
  const project = quoteIfUnprintable(store.project);
  try {
    removeToolStore(store);
    print(`Cleared the cache of ${project}.`);
    return true;
  } catch (error) {
    const cause =
      error instanceof LockHeldError ? `Helve (process ${error.pid}) is using it. Quit it first.` : messageOf(error);
    warn(`The cache of ${project} was not cleared: ${cause}`);
    return false;
  }
}

/** Links are not followed, since they lead to the user's own folders. */
function sizeOf(file: string): number {
  const stats = attempt(() => fs.lstatSync(file));
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return (attempt(() => fs.readdirSync(file)) ?? []).reduce((sum, name) => sum + sizeOf(path.join(file, name)), 0);
}
