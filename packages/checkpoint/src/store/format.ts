import { join } from 'node:path';
import { replaceFile } from '@helve/system';
import { modifiedAt, readRecords } from './disk.ts';

export const FORMAT_VERSION = 2;

const fileIn = (folder: string): string => join(folder, 'format.json');

/** Undefined if the folder is not a workspace's store. */
export function readFormat(folder: string): { version?: number; workspace?: string } | undefined {
  const [format] = readRecords(fileIn(folder));
  return format;
}

export const readVersion = (folder: string): number | undefined => readFormat(folder)?.version;

/** Every process that records rewrites the file, so its modification time is the time of last use. */
export function writeVersion(folder: string, workspace: string): void {
  replaceFile(fileIn(folder), `${JSON.stringify({ version: FORMAT_VERSION, workspace })}\n`);
}

export const lastUsed = (folder: string): number =>
  Math.max(modifiedAt(fileIn(folder)), modifiedAt(`${folder}/history`));
