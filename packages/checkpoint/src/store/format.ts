import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { modifiedAt, readLines } from './disk.ts';
import { PRIVATE_FILE } from './pack.ts';

export const FORMAT_VERSION = 1;

const fileIn = (folder: string): string => join(folder, 'format.json');

/** Undefined if the folder is not a workspace's store. */
export function readVersion(folder: string): number | undefined {
  const [format] = readLines<{ version?: number }>(fileIn(folder));
  return format?.version;
}

/** Each process that records writes it anew, so its time is also the time of last use. */
export function writeVersion(folder: string, workspace: string): void {
  const draft = `${fileIn(folder)}.${process.pid}`;
  writeFileSync(draft, `${JSON.stringify({ version: FORMAT_VERSION, workspace })}\n`, { mode: PRIVATE_FILE });
  renameSync(draft, fileIn(folder));
}

export const lastUsed = (folder: string): number =>
  Math.max(modifiedAt(fileIn(folder)), modifiedAt(`${folder}/history`));
