// What is denied in every mode: wiping the system, the home folder or a disk.
import { dirname } from 'node:path';
import { isWithin, LONGEST_PATH } from '../paths/places.ts';
import { parseFind } from '../programs/find.ts';
import { parseOptions } from '../programs/options.ts';
import type { Scope } from '../scope.ts';
import { isAmong, nameOf, spread, textsOf } from '../shell/args.ts';
import type { Arg, Command } from '../shell/types.ts';

const SYSTEM_FOLDER =
  /^(\/private|\/usr)?\/(usr|s?bin|lib(32|64)?|etc|var|boot|dev|opt|home|root|Users|System|Library|Applications)$/;
const DISK = /^\/dev\/((s|h|v|xv)d[a-z]|nvme\d|mmcblk\d|r?disk|md\d|dm-\d|mapper\/|root$|k?mem$)/;
const DISK_WIPER = /^(mkfs(\..+)?|mke2fs|mkswap|newfs\w*|wipefs|blkdiscard|shred|tee|sgdisk)$/;

export const isDisk = (path: string): boolean => DISK.test(path);

/** What the command would destroy, if it is one of those things. */
export function catastropheOf(command: Command, scope: Scope): string | undefined {
  const name = nameOf(command.args);
  const wiped = treesRemovedBy(command, scope).find((path) => isWithin(scope.home, path) || SYSTEM_FOLDER.test(path));
  if (wiped) return wiped === scope.home ? 'the home folder' : wiped;
  if (!DISK_WIPER.test(name) && !isAmong(name, 'dd cp diskutil chmod chown chgrp')) return undefined;
  const { operands, has } = parseOptions(command.args.slice(1), '');
  const words = textsOf(spread(operands));
  switch (name) {
    case 'dd':
      return words.find((word) => word.startsWith('of=') && isDisk(word.slice(3)))?.slice(3);
    case 'cp':
      return words.slice(-1).find(isDisk);
    case 'diskutil':
      return /^(erase|zero|random|secureErase|partitionDisk|reformat)/i.test(words[0] ?? '') ? 'a disk' : undefined;
    default:
      if (DISK_WIPER.test(name)) return words.find(isDisk);
      return has('-R', '--recursive') && operands.some((arg) => treeOf(arg, command, scope) === '/') ? '/' : undefined;
  }
}

/** The real paths that a command removes with all that is in them. `folder/*` counts as the folder, with `orEmptied`. */
export function treesRemovedBy(command: Command, scope: Scope, orEmptied = true): string[] {
  let operands: readonly Arg[] = [];
  const name = nameOf(command.args);
  if (name === 'find') {
    const { deletes, reach, roots } = parseFind(command);
    if (deletes && !reach.isNarrowed) operands = roots;
  } else if (name === 'rm') {
    const options = parseOptions(command.args.slice(1), '');
    operands = options.operands.flatMap((arg) => {
      const origin = arg.computed?.origin;
      if (origin?.kind === 'names') return origin.reach.isNarrowed ? [] : origin.roots;
      return options.has('-r', '-R', '--recursive') ? arg : [];
    });
  }
  const named = [...(orEmptied ? operands.filter(({ matches }) => matches) : []), ...spread(operands)];
  return named.flatMap((arg) => (orEmptied || !arg.text.endsWith('*') ? (treeOf(arg, command, scope) ?? []) : []));
}

function treeOf({ text, computed }: Arg, { cwd }: Command, { inspector }: Scope): string | undefined {
  const from = text.startsWith('/') ? '/' : cwd;
  if (computed || from === undefined || text === '' || text.length > LONGEST_PATH) return undefined;
  const path = text.replace(/(^|\/)\*+(\/\*+)*\/?$/, '$1.').replace(/^~/, './~');
  // Without a final slash, a link is removed, not what it leads to.
  if (/(^|\/)\.{0,2}$/.test(path)) return inspector.realPath(path, from);
  return `${inspector.realPath(dirname(path), from)}/${path.slice(path.lastIndexOf('/') + 1)}`.replace('//', '/');
}
