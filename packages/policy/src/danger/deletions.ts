// What a command deletes.
import { dirname } from 'node:path';
import { LONGEST_PATH } from '../paths/places.ts';
import { parseFind } from '../programs/find.ts';
import { parseOptions } from '../programs/options.ts';
import type { Scope } from '../scope.ts';
import { nameOf, spread } from '../shell/args.ts';
import type { Arg, Command } from '../shell/types.ts';

/** `all` of a tree; its `visible` entries, as `folder/*` has it; or a file, or `some` of the files under a folder. */
type Extent = 'all' | 'visible' | 'some';
type Operand = [arg: Arg, extent: Extent];

/** The real paths that a command deletes, or deletes from. */
export function deletionsOf(command: Command, scope: Scope): { path: string; extent: Extent }[] {
  return deletedOperands(command).flatMap(([operand, extent]) =>
    (operand.matches ? [operand, ...spread([operand])] : [operand]).flatMap((arg) => {
      const path = entryOf(arg, command, scope);
      return path ? { path, extent: extent === 'all' && arg.text.endsWith('*') ? 'visible' : extent } : [];
    }),
  );
}

export function deletedOperands(command: Command): Operand[] {
  const name = nameOf(command.args);
  if (name === 'find') {
    const { deletes, roots } = parseFind(command);
    return deletes ? roots.map((root) => [root, deletes]) : [];
  }
  if (name !== 'rm' && name !== 'rimraf' && name !== 'rsync') return [];
  const { operands, has } = parseOptions(command.args.slice(1), name === 'rsync' ? '-ef= --exclude= --filter=' : '');
  if (name === 'rsync') {
    const [source, target] = operands.slice(-2);
    // Only a source with a final slash is mirrored onto the target itself.
    const isWhole = source?.text.endsWith('/') && !has('-f', '--filter', '--exclude', '--exclude-from');
    return target && has('--delete') && !has('-n', '--dry-run') ? [[target, isWhole ? 'all' : 'some']] : [];
  }
  const isRecursive = name === 'rimraf' || has('-r', '-R', '--recursive');
  return operands.flatMap((arg): Operand[] => {
    const origin = arg.computed?.origin;
    if (origin?.kind !== 'names') return [[arg, isRecursive ? 'all' : 'some']];
    const { roots, reach } = origin;
    const repositories = isRecursive && reach.names?.includes('.git') ? roots : [];
    return [
      ...roots.map((root): Operand => [root, reach.isNarrowed ? 'some' : 'all']),
      ...repositories.map((root): Operand => [{ ...root, text: `${root.text}/.git` }, 'all']),
    ];
  });
}

/** The real path of the entry that an operand names. `folder/*` counts as the folder. */
export function entryOf({ text, computed }: Arg, { cwd }: Command, { inspector }: Scope): string | undefined {
  const from = text.startsWith('/') ? '/' : cwd;
  if (computed || from === undefined || text === '' || text.length > LONGEST_PATH) return undefined;
  const path = text.replace(/(^|\/)\*+(\/\*+)*\/?$/, '$1.').replace(/^~/, './~');
  // Without a final slash, a link is removed, not what it leads to.
  if (/(^|\/)\.{0,2}$/.test(path)) return inspector.realPath(path, from);
  return `${inspector.realPath(dirname(path), from)}/${path.slice(path.lastIndexOf('/') + 1)}`.replace('//', '/');
}
