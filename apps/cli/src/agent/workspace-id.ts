// Conversations, checkpoints and trust belong to a folder, not to its path. A folder is recognized by its inode and
// creation time, which a rename keeps and a copy does not. Nothing is written into the project.

import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { isWithin } from '@helve/core/guard';
import { attempt, findRepositoryTop, isObject, parseJson, replaceFile } from '@helve/system';
import { UserError } from './errors.ts';

const VERSION = 1;
const OVERLAYFS = 0x794c7630;

/**
 * The text from which a workspace's stores are named. It is the path at which the folder was first seen, because
 * release 0.1.0 named its stores from the path. A suffix is added if another folder was seen at that path before.
 */
export function workspaceId(workspace: string, dataFolder: string): string {
  const folder = path.join(dataFolder, 'workspaces');
  const known = idIn(folder, identityOf(workspace));
  if (known !== undefined) return known;

  settleCreationTime(workspace);
  const identity = identityOf(workspace);
  if (!identity) return workspace;
  const others = (attempt(() => fs.readdirSync(folder)) ?? []).filter((name) => name !== `${identity}.json`);
  const isTaken = others.some((name) => readRecord(path.join(folder, name))?.id === workspace);
  const id = isTaken ? `${workspace}#${identity}` : workspace;
  // If the data folder cannot be written, the stores report that themselves.
  attempt(() => replaceFile(path.join(folder, `${identity}.json`), `${JSON.stringify({ version: VERSION, id })}\n`));
  return id;
}

/**
 * The folder, and the other workspaces of the same project in which Helve has run. In a repository, they are those
 * above and below the folder. Elsewhere, it is the nearest one above, unless the folder is a workspace itself.
 */
export function workspacesAround(start: string, dataFolder: string): [string, ...string[]] {
  const folder = path.join(dataFolder, 'workspaces');
  const isKnown = (workspace: string): boolean => idIn(folder, identityOf(workspace)) !== undefined;
  const top = findRepositoryTop(start);
  const above: string[] = [];
  for (let up = path.dirname(start); !isWithin(homedir(), up) && isWithin(up, top ?? '/'); up = path.dirname(up)) {
    if (up === top || isKnown(up)) above.push(up);
  }
  if (!top) return [(!isKnown(start) && above[0]) || start];
  const below = (attempt(() => fs.readdirSync(folder)) ?? [])
    .map((name) => String(readRecord(path.join(folder, name))?.id).replace(/#\d+-\d+$/, ''))
    .filter((each) => each.startsWith(`${start}/`) && findRepositoryTop(each) === top && isKnown(each));
  return [start, ...above, ...new Set(below)];
}

/** Undefined on a file system that keeps no creation time, since an inode alone is reused after a deletion. */
function identityOf(workspace: string): string | undefined {
  const stats = attempt(() => fs.statSync(workspace, { bigint: true }));
  return stats?.birthtimeNs ? `${stats.ino}-${stats.birthtimeNs}` : undefined;
}

/** In a container, a folder from the image gets a new creation time at its first change, so that change is made now. */
function settleCreationTime(workspace: string): void {
  attempt(() => fs.statfsSync(workspace).type === OVERLAYFS && fs.chownSync(workspace, -1, -1));
}

function idIn(folder: string, identity: string | undefined): string | undefined {
  const file = path.join(folder, `${identity}.json`);
  const record = identity ? readRecord(file) : undefined;
  if (!record) return undefined;
  if (record.version === VERSION && typeof record.id === 'string') return record.id;
  throw new UserError(`${file} has version ${record.version}, and this Helve reads ${VERSION}. Upgrade Helve.`);
}

function readRecord(file: string): Record<string, unknown> | undefined {
  const record = attempt(() => parseJson(fs.readFileSync(file, 'utf8')));
  return isObject(record) ? record : undefined;
}
