// What one command does with its arguments.
import type { Inspector } from '@helve/core/guard';
import { isAmong, literal, nameOf, rowOf, spread, textsOf, trustedNameOf } from '../shell/args.ts';
import type { Arg, Command, Reach } from '../shell/types.ts';
import { parseFind } from './find.ts';
import { gitUsage } from './git-usage.ts';
import { parseOptions } from './options.ts';
import { isQuery } from './queries.ts';
import { READERS, type Reader } from './readers.ts';
import { loadsCode } from './variables.ts';
import { WRITERS, writerUsage } from './writers.ts';

export interface PathUse {
  /**
   * `read` shows a file's content, and with `reach` that of the files under a folder. `list` shows names and sizes.
   * `mention` is a word that may be a file which is read: only a secret or denied one matters.
   */
  how: 'read' | 'list' | 'mention' | 'write';
  path: Arg;
  cwd: string | undefined;
  reach?: Reach;
  /** It is read from git's objects, so the file need not be there. */
  isFromGit?: boolean;
  /** The write does away with what the file held. */
  replaces?: boolean;
}

export interface Usage {
  isReadOnly: boolean;
  /** It changes nothing but the paths that it is known to write. */
  onlyWritesPaths?: boolean;
  paths: PathUse[];
}

/** Whether it is the program that the tables describe, and nothing is loaded into it. */
export const isGenuine = ({ args, variables }: Command): boolean =>
  trustedNameOf(args) === nameOf(args) && !variables.some(loadsCode);

export function usageOf(command: Command, inspector: Inspector): Usage {
  const usage = programUsage(command, inspector);
  return isGenuine(command) ? usage : { isReadOnly: false, paths: usage.paths };
}

function programUsage(command: Command, inspector: Inspector): Usage {
  const { cwd } = command;
  const name = nameOf(command.args);
  const args = spread(command.args.slice(1));
  const uses = (how: PathUse['how'], paths: readonly Arg[]): PathUse[] => paths.map((path) => ({ how, path, cwd }));
  const reader = rowOf(READERS, name);
  const writer = rowOf(WRITERS, name);
  if (isQuery(name, textsOf(args), reader !== undefined)) return { isReadOnly: true, paths: uses('mention', args) };
  if (reader) return readerUsage(name, reader, args, cwd);
  if (writer) return writerUsage(writer, args, cwd);
  switch (name) {
    case 'git':
      return gitUsage(command, inspector);
    case 'echo':
      return { isReadOnly: true, paths: [] };
    case 'printf': {
      // `-v` and `%n` set a variable, whose name bash evaluates.
      const format = args[args[0]?.text === '--' ? 1 : 0];
      return { isReadOnly: !format?.computed && !/^-v|%[^a-zA-Z%]*[hjlLtz]*n/.test(format?.text ?? ''), paths: [] };
    }
    case 'test':
    case '[':
      return { isReadOnly: isPlainTest(args), paths: [] };
    case 'find': {
      const { isReadOnly, roots } = parseFind(command);
      return { isReadOnly, paths: uses('list', roots) };
    }
  }
  const isLeftOut = (at: number): boolean =>
    /^--(exclude|ignore)=/.test(args[at]?.text ?? '') || /^--(exclude|ignore)$/.test(args[at - 1]?.text ?? '');
  const words = args.filter((arg, at) => !arg.computed && !isLeftOut(at));
  const outputs = name === 'dd' ? words.filter(({ text }) => text.startsWith('of=')) : [];
  // `--env-file=.env`, `if=.env` and `@.env` name a file too.
  const fileOf = ({ text }: Arg): Arg => literal(text.replace(/^([\w-]+=)?@?/, ''));
  return { isReadOnly: false, paths: [...uses('mention', words.map(fileOf)), ...uses('write', outputs.map(fileOf))] };
}

function readerUsage(name: string, reader: Reader, args: readonly Arg[], cwd: string | undefined): Usage {
  const options = parseOptions(args, reader.flags);
  const given = options.valuesOf(...(reader.script?.flags ?? []));
  const isScriptFirst = reader.script !== undefined && !options.has(...reader.script.flags);
  const scripts = isScriptFirst ? options.operands.slice(0, 1) : given;
  const operands = options.operands.slice(isScriptFirst ? 1 : 0);
  const onlyPrints = reader.script?.onlyPrints;
  const isUnderstood = reader.isInert
    ? parseOptions(
        args.filter((arg) => !arg.computed),
        reader.flags,
      ).isUnderstood
    : options.isUnderstood && !(isScriptFirst && scripts[0]?.computed?.maySplit);
  const isReadOnly =
    isUnderstood &&
    (reader.when?.(options) ?? true) &&
    (!onlyPrints || scripts.every(({ text, computed }) => !computed && onlyPrints(text)));

  const paths: PathUse[] = options.files.map((path) => ({ how: 'read', path, cwd }));
  if (reader.operands === 'text') return { isReadOnly, paths };
  const how = reader.operands === 'names' || options.flags.has('--files') ? 'list' : 'read';
  const reach = how === 'read' ? reader.reach?.(options) : undefined;
  const lookedAt =
    operands.length === 0 && (reach || isAmong(name, 'ls du tree rg fd fdfind')) ? [literal('.')] : operands;
  for (const path of lookedAt) paths.push({ how, path, cwd, reach });
  const changed = name === 'sed' && options.has('-i', '--in-place') ? operands : [];
  for (const path of changed) paths.push({ how: 'write', path, cwd, replaces: true });
  return { isReadOnly, paths };
}

/** `test -v` evaluates its operand, so no computed word may stand where an operator could. */
function isPlainTest(args: readonly Arg[]): boolean {
  return args.every(({ text, computed }, at) => {
    if (!computed) return text !== '-v' && text !== '-R';
    const next = args[at + 1];
    return !computed.maySplit && (!computed.mayBeFlag || !next || (!next.computed && !next.text.includes('[')));
  });
}
