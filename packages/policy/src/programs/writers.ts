// The usual programs that change files, and which of their operands they change.
import { basename } from 'node:path';
import type { Arg } from '../shell/types.ts';
import { type FlagList, parseOptions } from './options.ts';
import type { PathUse, Usage } from './usage.ts';

interface Writer {
  /** At least those that take a value, so that it is not mistaken for an operand. */
  flags: FlagList;
  /** `all` operands are changed, or the `last` is, and the others are read. A move does both to the others. */
  changes: 'all' | 'last' | 'moved' | 'link';
  /** What a file held survives it: always, or with one of these flags. */
  keepsContent?: true | string[];
  /** With the listed flags, it does nothing but make its operands. */
  isSimple?: boolean;
}

const copier: Writer = { flags: '-tSmog= --target-directory=', changes: 'last', keepsContent: ['-n', '--no-clobber'] };

export const WRITERS: Readonly<Record<string, Writer>> = {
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

export function writerUsage(writer: Writer, args: readonly Arg[], cwd: string | undefined): Usage {
  const { operands, valuesOf, has, isUnderstood } = parseOptions(args, writer.flags);
  const { changes, keepsContent = [] } = writer;
  const replaces = keepsContent !== true && !has(...keepsContent);
  const known = (how: PathUse['how'], paths: readonly Arg[]): PathUse[] =>
    paths.filter((path) => !path.computed).map((path) => ({ how, path, cwd, replaces }));
  if (changes === 'all') {
    const onlyWritesPaths =
      writer.isSimple && isUnderstood && !operands.some((arg) => arg.computed || arg.text === '-');
    return { isReadOnly: false, onlyWritesPaths, paths: known('write', operands) };
  }
  const [folder] = valuesOf('-t', '--target-directory');
  const target = folder ?? operands.at(-1);
  const sources = folder ? operands : operands.slice(0, -1);
  // Where the target is a folder, each source lands in it under its own name.
  const landed = target ? sources.map(({ text }) => ({ ...target, text: `${target.text}/${basename(text)}` })) : [];
  const changed = target && sources.length > 0 ? [target, ...landed, ...(changes === 'moved' ? sources : [])] : [];
  return {
    isReadOnly: false,
    paths: [...known(changes === 'link' ? 'mention' : 'read', sources), ...known('write', changed)],
  };
}
