// Applies a row of the table of read-only programs to the arguments of one command.

import { literalArg } from '../command/args.ts';
import { isOneOf } from '../command/lookup.ts';
import type { ShellArg } from '../command/types.ts';
import { parseOptions } from './options.ts';
import type { ReadOnlyProgram } from './read-only-programs.ts';
import type { CommandBehaviour, PathUse } from './types.ts';

export function readOnlyBehaviour(
  name: string,
  row: ReadOnlyProgram,
  args: readonly ShellArg[],
  cwd: string | undefined,
): CommandBehaviour {
  const options = parseOptions(args, row.flags);
  const given = options.valuesOf(...(row.script?.flags ?? []));
  const isScriptFirst = row.script !== undefined && !options.has(...row.script.flags);
  const scripts = isScriptFirst ? options.operands.slice(0, 1) : given;
  const operands = options.operands.slice(isScriptFirst ? 1 : 0);
  const onlyPrints = row.script?.onlyPrints;
  const isUnderstood = row.allowsComputedArgs
    ? parseOptions(
        args.filter((arg) => !arg.computed),
        row.flags,
      ).isUnderstood
    : options.isUnderstood && !(isScriptFirst && scripts[0]?.computed?.maySplit);
  const isReadOnly =
    isUnderstood &&
    (row.when?.(options) ?? true) &&
    (!onlyPrints || scripts.every(({ text, computed }) => !computed && onlyPrints(text)));

  const paths: PathUse[] = options.files.map((path) => ({ how: 'read', path, cwd }));
  if (row.operands === 'text') return { isReadOnly, paths };
  const how = row.operands === 'names' || options.flags.has('--files') ? 'list' : 'read';
  const selection = how === 'read' ? row.selection?.(options) : undefined;
  const lookedAt =
    operands.length === 0 && (selection || isOneOf(name, 'ls du tree rg fd fdfind')) ? [literalArg('.')] : operands;
  for (const path of lookedAt) paths.push({ how, path, cwd, selection });
  const changed = name === 'sed' && options.has('-i', '--in-place') ? operands : [];
  for (const path of changed) paths.push({ how: 'write', path, cwd, replaces: true });
  return { isReadOnly, paths };
}
