import { basename, dirname } from 'node:path';
import type { ShellArg } from './types.ts';

const PROGRAM_FOLDERS = ['/bin', '/sbin', '/usr/bin', '/usr/sbin', '/usr/local/bin', '/opt/homebrew/bin'];

export const literalArg = (text: string): ShellArg => ({ text });
export const unknownArg = (text: string): ShellArg => ({ text, computed: { maySplit: true, mayBeFlag: true } });
export const textsOf = (args: readonly ShellArg[]): string[] => args.map(({ text }) => text);

/** The arguments as the program gets them, with each glob replaced by its files. */
export const withGlobMatches = (args: readonly ShellArg[]): ShellArg[] =>
  args.flatMap((arg) => arg.matches?.map(literalArg) ?? arg);

/**
 * The name that deny and ask rules match: without its folder, and in lower case because some file systems ignore case.
 */
export const programName = ([program]: readonly ShellArg[]): string => basename(program?.text ?? '').toLowerCase();

/**
 * The name that allow rules match. Only system folders are removed: `/usr/bin/git` is `git`, but `./git` could be
 * anything.
 */
export function trustedProgramName([program]: readonly ShellArg[]): string {
  const text = program?.text ?? '';
  return PROGRAM_FOLDERS.includes(dirname(text)) ? basename(text) : text;
}
