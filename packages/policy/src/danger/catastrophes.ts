// What is denied in every mode: wiping the system, the home folder or a disk.
import { isWithin } from '@helve/core';
import { parseOptions } from '../programs/options.ts';
import type { Scope } from '../scope.ts';
import { isAmong, nameOf, spread, textsOf } from '../shell/args.ts';
import type { Command } from '../shell/types.ts';
import { deletionsOf, entryOf } from './deletions.ts';

const SYSTEM_FOLDER =
  /^(\/private|\/usr)?\/(usr|s?bin|lib(32|64)?|etc|var|boot|dev|opt|home|root|Users|System|Library|Applications)$/;
const DISK = /^\/dev\/((s|h|v|xv)d[a-z]|nvme\d|mmcblk\d|r?disk|md\d|dm-\d|mapper\/|root$|k?mem$)/;
const DISK_WIPER = /^(mkfs(\..+)?|mke2fs|mkswap|newfs\w*|wipefs|blkdiscard|shred|tee|sgdisk)$/;

export const isDisk = (path: string): boolean => DISK.test(path);
export const isVital = (path: string, { home }: Scope): boolean => isWithin(home, path) || SYSTEM_FOLDER.test(path);

/** What the command would destroy, if it is one of those things. */
export function catastropheOf(command: Command, scope: Scope): string | undefined {
  const name = nameOf(command.args);
  const wiped = deletionsOf(command, scope).find(({ path, extent }) => extent !== 'some' && isVital(path, scope))?.path;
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
      return has('-R', '--recursive') && operands.some((arg) => entryOf(arg, command, scope) === '/') ? '/' : undefined;
  }
}
