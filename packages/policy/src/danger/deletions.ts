// Works out which paths a command deletes.

import { dirname } from 'node:path';
import { programName, withGlobMatches } from '../command/args.ts';
import type { ShellArg, ShellCommand } from '../command/types.ts';
import type { PolicyContext } from '../context.ts';
import { literalPath, MAX_PATH_LENGTH } from '../paths/locations.ts';
import { parseFind } from '../programs/find.ts';
import { parseOptions } from '../programs/options.ts';

/**
 * How much is deleted: `all` of a tree, its `visible` entries (as with `folder/*`), or `some` files (possibly just
 * one).
 */
type DeletionExtent = 'all' | 'visible' | 'some';
type DeletedOperand = [arg: ShellArg, extent: DeletionExtent];

const RSYNC_DELETE_FLAGS = ['', '-before', '-during', '-delay', '-after', '-excluded'].map((end) => `--delete${end}`);

/** The real paths that a command deletes, or deletes from. */
export function deletionsOf(command: ShellCommand, context: PolicyContext): { path: string; extent: DeletionExtent }[] {
  return deletedOperands(command).flatMap(([operand, extent]) =>
    (operand.matches ? [operand, ...withGlobMatches([operand])] : [operand]).flatMap((arg) => {
      const path = resolveOperand(arg, command, context);
      return path ? { path, extent: extent === 'all' && arg.text.endsWith('*') ? 'visible' : extent } : [];
    }),
  );
}

export function deletedOperands(command: ShellCommand): DeletedOperand[] {
  const name = programName(command.args);
  if (name === 'find') {
    const { deletes, roots } = parseFind(command);
    return deletes ? roots.map((root) => [root, deletes]) : [];
  }
  if (name !== 'rm' && name !== 'rimraf' && name !== 'rsync') return [];
  const { operands, has } = parseOptions(command.args.slice(1), name === 'rsync' ? '-ef= --exclude= --filter=' : '');
  if (name === 'rsync') {
    const [source, target] = operands.slice(-2);
    // Rsync mirrors the source onto the target folder itself only if the source ends with a slash.
    const isWhole = source?.text.endsWith('/') && !has('-f', '--filter', '--exclude', '--exclude-from');
    return target && has(...RSYNC_DELETE_FLAGS) && !has('-n', '--dry-run') ? [[target, isWhole ? 'all' : 'some']] : [];
  }
  const isRecursive = name === 'rimraf' || has('-r', '-R', '--recursive');
  return operands.flatMap((arg): DeletedOperand[] => {
    const origin = arg.computed?.origin;
    if (origin?.kind !== 'names') return [[arg, isRecursive ? 'all' : 'some']];
    const { roots, selection } = origin;
    const repositories = isRecursive && selection.names?.includes('.git') ? roots : [];
    return [
      ...roots.map((root): DeletedOperand => [root, selection.isNarrowed ? 'some' : 'all']),
      ...repositories.map((root): DeletedOperand => [{ ...root, text: `${root.text}/.git` }, 'all']),
    ];
  });
}

/** The real path of the file or folder that an operand names. `folder/*` resolves to the folder. */
export function resolveOperand(
  { text, computed }: ShellArg,
  { cwd }: ShellCommand,
  { inspector }: PolicyContext,
): string | undefined {
  const from = text.startsWith('/') ? '/' : cwd;
  if (computed || from === undefined || text === '' || text.length > MAX_PATH_LENGTH) return undefined;
  const path = literalPath(text).replace(/(^|\/)\*+(\/\*+)*\/?$/, '$1.');
  // Without a trailing slash, the command removes a symbolic link itself and not its target.
  if (/(^|\/)\.{0,2}$/.test(path)) return inspector.realPath(path, from);
  return `${inspector.realPath(dirname(path), from)}/${path.slice(path.lastIndexOf('/') + 1)}`.replace('//', '/');
}
