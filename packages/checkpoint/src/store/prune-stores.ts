import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DAY_MS } from '../limits.ts';
import type { CheckpointLimits } from '../types.ts';
import { listOrEmpty, sizeOf } from './disk.ts';
import { FORMAT_VERSION, lastUsed, readVersion } from './format.ts';
import { isOwnerAlive } from './owner.ts';

/**
 * Deletes other workspaces' stores that are too old or exceed the size limit. Mirrors are deleted first, because they
 * can be rebuilt.
 */
export function pruneStores(directory: string, own: string, { days, storeBytes }: CheckpointLimits): void {
  const stores = listOrEmpty(directory)
    .map((name) => join(directory, name))
    .filter((folder) => /\/[0-9a-f]{24}$/.test(folder) && (readVersion(folder) ?? Infinity) <= FORMAT_VERSION)
    .map((folder) => ({ folder, used: lastUsed(folder), mirrors: listOrEmpty(join(folder, 'mirrors')) }))
    .map((store) => ({
      ...store,
      mirrorBytes: sum(store.mirrors.map((name) => bytesIn(join(store.folder, 'mirrors', name)))),
      historyBytes: bytesIn(join(store.folder, 'history')),
    }))
    .sort((a, b) => a.used - b.used);
  let bytes = sum(stores.map((store) => store.mirrorBytes + store.historyBytes));
  const unused = stores.filter(({ folder, mirrors }) => folder !== own && !mirrors.some(isOwnerAlive));

  for (const { folder, mirrorBytes } of unused) {
    if (bytes <= storeBytes) break;
    remove(join(folder, 'mirrors'));
    bytes -= mirrorBytes;
  }
  for (const { folder, used, historyBytes } of unused) {
    if (bytes <= storeBytes && used > Date.now() - days * DAY_MS) break;
    remove(folder);
    bytes -= historyBytes;
  }
}

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

const bytesIn = (folder: string): number => sum(listOrEmpty(folder).map((name) => sizeOf(join(folder, name))));

const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true });
