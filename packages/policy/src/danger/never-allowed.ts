// Detects the commands that are denied in every mode: those that wipe the system, the home folder or a disk.

import { isWithin } from '@helve/core/guard';
import { programName, textsOf, withGlobMatches } from '../command/args.ts';
import { isOneOf } from '../command/lookup.ts';
import type { ShellCommand } from '../command/types.ts';
import type { PolicyContext } from '../context.ts';
import { parseOptions } from '../programs/options.ts';
import { deletionsOf, resolveOperand } from './deletions.ts';

const CRITICAL_FOLDER =
  /^(\/private|\/usr)?\/(usr|s?bin|lib(32|64)?|etc|var|boot|dev|opt|home|root|Users|System|Library|Applications)$/;
const DISK = /^\/dev\/((s|h|v|xv)d[a-z]|nvme\d|mmcblk\d|r?disk|md\d|dm-\d|mapper\/|root$|k?mem$)/;
const DISK_WIPER = /^(mkfs(\..+)?|mke2fs|mkswap|newfs\w*|wipefs|blkdiscard|shred|tee|sgdisk)$/;

export const isDisk = (path: string): boolean => DISK.test(path);
export const isCriticalFolder = (path: string, { home }: PolicyContext): boolean =>
  isWithin(home, path) || CRITICAL_FOLDER.test(path);

/** Names the system folder, home folder or disk that the command would wipe, if any. */
export function wipedTarget(command: ShellCommand, context: PolicyContext): string | undefined {
  const name = programName(command.args);
  const wiped = deletionsOf(command, context).find(
    ({ path, extent }) => extent !== 'some' && isCriticalFolder(path, context),
  )?.path;
  if (wiped) return wiped === context.home ? 'the home folder' : wiped;
  if (!DISK_WIPER.test(name) && !isOneOf(name, 'dd cp diskutil chmod chown chgrp')) return undefined;
  const { operands, has } = parseOptions(command.args.slice(1), '');
  const words = textsOf(withGlobMatches(operands));
  switch (name) {
    case 'dd':
      return words.find((word) => word.startsWith('of=') && isDisk(word.slice(3)))?.slice(3);
    case 'cp':
      return words.slice(-1).find(isDisk);
    case 'diskutil':
      return /^(erase|zero|random|secureErase|partitionDisk|reformat)/i.test(words[0] ?? '') ? 'a disk' : undefined;
    default:
      if (DISK_WIPER.test(name)) return words.find(isDisk);
      return has('-R', '--recursive') && operands.some((arg) => resolveOperand(arg, command, context) === '/')
        ? '/'
        : undefined;
  }
}
