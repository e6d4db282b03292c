import { basename, dirname } from 'node:path';
import type { Arg } from './types.ts';

const SYSTEM_FOLDERS = ['/bin', '/sbin', '/usr/bin', '/usr/sbin', '/usr/local/bin', '/opt/homebrew/bin'];

export const literal = (text: string): Arg => ({ text });
export const unknownArg = (text: string): Arg => ({ text, computed: { maySplit: true, mayBeFlag: true } });
export const textsOf = (args: readonly Arg[]): string[] => args.map(({ text }) => text);

/** The arguments as the program gets them, with each glob replaced by its files. */
export const spread = (args: readonly Arg[]): Arg[] => args.flatMap((arg) => arg.matches?.map(literal) ?? arg);

/** The name that restrictions go by: `git`, wherever it is and however a disk that ignores case lets it be spelled. */
export const nameOf = ([program]: readonly Arg[]): string => basename(program?.text ?? '').toLowerCase();

/** The name that permissions go by: `/usr/bin/git` is `git`, but `./git` could be anything. */
export function trustedNameOf([program]: readonly Arg[]): string {
  const text = program?.text ?? '';
  return SYSTEM_FOLDERS.includes(dirname(text)) ? basename(text) : text;
}

/** A table's row for a name that came from outside, which may be `constructor`. */
export const rowOf = <Row>(table: Readonly<Record<string, Row>>, name: string): Row | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

/** Whether a space-separated list has this word. */
export const isAmong = (word: string, list: string): boolean =>
  !word.includes(' ') && ` ${list} `.includes(` ${word} `);
