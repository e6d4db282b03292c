// Classifies one command: whether it is read-only, and which paths it uses.

import type { Inspector } from '@helve/core/guard';
import { literalArg, programName, textsOf, trustedProgramName, withGlobMatches } from '../command/args.ts';
import { lookUpRow } from '../command/lookup.ts';
import type { ShellArg, ShellCommand } from '../command/types.ts';
import { FILE_WRITERS, writerBehaviour } from './file-writers.ts';
import { parseFind } from './find.ts';
import { gitBehaviour } from './git-behaviour.ts';
import { readOnlyBehaviour } from './read-only-behaviour.ts';
import { READ_ONLY_PROGRAMS } from './read-only-programs.ts';
import { isToolchainQuery } from './toolchain-queries.ts';
import type { CommandBehaviour, PathUse } from './types.ts';
import { loadsCode } from './variables.ts';

/** Whether the command runs the usual program of that name, with no variable that loads other code into it. */
export const isStandardProgram = ({ args, variables }: ShellCommand): boolean =>
  trustedProgramName(args) === programName(args) && !variables.some(loadsCode);

export function behaviourOf(command: ShellCommand, inspector: Inspector): CommandBehaviour {
  const behaviour = programBehaviour(command, inspector);
  return isStandardProgram(command) ? behaviour : { isReadOnly: false, paths: behaviour.paths };
}

function programBehaviour(command: ShellCommand, inspector: Inspector): CommandBehaviour {
  const { cwd } = command;
  const name = programName(command.args);
  const args = withGlobMatches(command.args.slice(1));
  const uses = (how: PathUse['how'], paths: readonly ShellArg[]): PathUse[] =>
    paths.map((path) => ({ how, path, cwd }));
  const row = lookUpRow(READ_ONLY_PROGRAMS, name);
  const writer = lookUpRow(FILE_WRITERS, name);
  if (isToolchainQuery(name, textsOf(args), row !== undefined))
    return { isReadOnly: true, paths: uses('mention', args) };
  if (row) return readOnlyBehaviour(name, row, args, cwd);
  if (writer) return writerBehaviour(writer, args, cwd);
  switch (name) {
    case 'git':
      return gitBehaviour(command, inspector);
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
  const fileOf = ({ text }: ShellArg): ShellArg => literalArg(text.replace(/^([\w-]+=)?@?/, ''));
  return { isReadOnly: false, paths: [...uses('mention', words.map(fileOf)), ...uses('write', outputs.map(fileOf))] };
}

/** `test -v` evaluates its operand, so a computed argument is unsafe in any position where it could be an operator. */
function isPlainTest(args: readonly ShellArg[]): boolean {
  return args.every(({ text, computed }, at) => {
    if (!computed) return text !== '-v' && text !== '-R';
    const next = args[at + 1];
    return !computed.maySplit && (!computed.mayBeFlag || !next || (!next.computed && !next.text.includes('[')));
  });
}
