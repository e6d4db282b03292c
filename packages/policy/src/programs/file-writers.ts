// The common programs that change files, and which of their operands they change.

import { basename } from 'node:path';
import type { ShellArg } from '../command/types.ts';
import { type FlagList, parseOptions } from './options.ts';
import type { CommandBehaviour, PathUse } from './types.ts';

interface FileWriter {
  /** Must include every flag that takes a value, so that the value is not mistaken for an operand. */
  flags: FlagList;
  /**
   * `all` changes every operand. `last` changes the last one and reads the others. `moved` also changes the others, and
   * `link` only refers to them.
   */
  changes: 'all' | 'last' | 'moved' | 'link';
  /** The program keeps a file's existing content: always, or when one of these flags is given. */
  keepsContent?: true | string[];
  /** With the listed flags, the program does nothing except create or write its operands. */
  isSimple?: boolean;
}

const copier: FileWriter = {
  flags: '-tSmog= --target-directory=',
  changes: 'last',
  keepsContent: ['-n', '--no-clobber'],
};

export const FILE_WRITERS: Readonly<Record<string, FileWriter>> = {
  rm: { flags: '', changes: 'all' },
  rmdir: { flags: '', changes: 'all' },
  unlink: { flags: '', changes: 'all' },
  shred: { flags: '-ns=', changes: 'all' },
  mkdir: { flags: '-pv -m=', changes: 'all', keepsContent: true, isSimple: true },
  touch: { flags: '-dtr=', changes: 'all', keepsContent: true, isSimple: true },
  truncate: { flags: '-sr=', changes: 'all' },
  tee: { flags: '-a', changes: 'all', isSimple: true },
  chmod: { flags: '', changes: 'all', keepsContent: true },
  chown: { flags: '', changes: 'all', keepsContent: true },
  cp: copier,
  install: copier,
  mv: { ...copier, changes: 'moved' },
  ln: { ...copier, changes: 'link' },
};

export function writerBehaviour(
  writer: FileWriter,
  args: readonly ShellArg[],
  cwd: string | undefined,
): CommandBehaviour {
  const { operands, valuesOf, has, isUnderstood } = parseOptions(args, writer.flags);
  const { changes, keepsContent = [] } = writer;
  const replaces = keepsContent !== true && !has(...keepsContent);
  const known = (how: PathUse['how'], paths: readonly ShellArg[]): PathUse[] =>
    paths.filter((path) => !path.computed).map((path) => ({ how, path, cwd, replaces }));
  if (changes === 'all') {
    const onlyWritesPaths =
      writer.isSimple && isUnderstood && !operands.some((arg) => arg.computed || arg.text === '-');
    return { isReadOnly: false, onlyWritesPaths, paths: known('write', operands) };
  }
  const [folder] = valuesOf('-t', '--target-directory');
  const target = folder ?? operands.at(-1);
  const sources = folder ? operands : operands.slice(0, -1);
  // If the target is a folder, each source is written into it under its own name.
  const destinations = target
    ? sources.map(({ text }) => ({ ...target, text: `${target.text}/${basename(text)}` }))
    : [];
  const changed =
    target && sources.length > 0 ? [target, ...destinations, ...(changes === 'moved' ? sources : [])] : [];
  return {
    isReadOnly: false,
    paths: [...known(changes === 'link' ? 'mention' : 'read', sources), ...known('write', changed)],
  };
}
