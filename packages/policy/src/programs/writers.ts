// The usual programs that change files, and which of their operands they change.
import type { FlagList } from './options.ts';

export interface Writer {
  /** Those that take a value, so that it is not mistaken for an operand. */
  flags: FlagList;
  /** `all` operands are changed, or the `last` is, and the others are read. A move does both to the others. */
  changes: 'all' | 'last' | 'moved';
}

const copier: Writer = { flags: '-tSmog= --target-directory=', changes: 'last' };

export const WRITERS: Readonly<Record<string, Writer>> = {
  rm: { flags: '', changes: 'all' },
  rmdir: { flags: '', changes: 'all' },
  unlink: { flags: '', changes: 'all' },
  shred: { flags: '-ns=', changes: 'all' },
  mkdir: { flags: '-m=', changes: 'all' },
  touch: { flags: '-dtr=', changes: 'all' },
  truncate: { flags: '-sr=', changes: 'all' },
  tee: { flags: '', changes: 'all' },
  chmod: { flags: '', changes: 'all' },
  chown: { flags: '', changes: 'all' },
  cp: copier,
  install: copier,
  mv: { ...copier, changes: 'moved' },
};
