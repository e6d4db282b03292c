// What one command does with its arguments.
import { basename } from 'node:path';
import type { Inspector } from '@helve/core/internal';
import { isAmong, literal, nameOf, rowOf, spread, trustedNameOf } from '../shell/args.ts';
import type { Arg, Command, Reach } from '../shell/types.ts';
import { parseFind } from './find.ts';
import { gitUsage } from './git-usage.ts';
import { parseOptions } from './options.ts';
import { READERS, type Reader } from './readers.ts';
import { loadsCode } from './variables.ts';
import { WRITERS, type Writer } from './writers.ts';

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
}

export interface Usage {
  isReadOnly: boolean;
  paths: PathUse[];
}

const TOOLCHAINS =
  'node npm npx pnpm bun deno tsc python python3 pip pip3 uv ruby gem perl php go cargo rustc java javac gcc g++ cc clang make cmake docker gh curl bash';
const QUERIES =
  /^(\S+ --(version|help)|(node|npm|pnpm|bun|tsc|ruby|perl|php) -v|(python3?|cargo|rustc) -V|javac? -version|go version|npm (ls|list|root|prefix)( (-g|--depth=\d+|--json|[\w@][\w@/.-]*))*|pip3? (list|freeze|show [\w.-]+))$/;

/** Whether it is the program that the tables describe, and nothing is loaded into it. */
export const isGenuine = ({ args, variables }: Command): boolean =>
  trustedNameOf(args) === nameOf(args) && !variables.some(loadsCode);

export function usageOf(command: Command, inspector: Inspector): Usage {
  const { isReadOnly, paths } = programUsage(command, inspector);
  return { isReadOnly: isReadOnly && isGenuine(command), paths };
}

function programUsage(command: Command, inspector: Inspector): Usage {
  const { cwd } = command;
  const name = nameOf(command.args);
  const args = spread(command.args.slice(1));
  const uses = (how: PathUse['how'], paths: readonly Arg[]): PathUse[] => paths.map((path) => ({ how, path, cwd }));
  const reader = rowOf(READERS, name);
  const writer = rowOf(WRITERS, name);
  const isKnown = reader !== undefined || isAmong(name, TOOLCHAINS);
  if (isKnown && args.length < 6 && QUERIES.test([name, ...args.map(({ text }) => text)].join(' '))) {
    return { isReadOnly: true, paths: [] };
  }
  if (reader) return readerUsage(name, reader, args, cwd);
  if (writer) return { isReadOnly: false, paths: writerPaths(writer, args, cwd) };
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
  // `--env-file=.env`, `if=.env` and `@.env` name a file too.
  const words = args.filter((arg) => !arg.computed).map(({ text }) => literal(text.replace(/^([\w-]+=)?@?/, '')));
  const outputs = name === 'dd' ? words.filter((_, at) => args[at]?.text.startsWith('of=')) : [];
  return { isReadOnly: false, paths: [...uses('mention', words), ...uses('write', outputs)] };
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
  const lookedAt = operands.length === 0 && (reach || isAmong(name, 'ls du tree rg')) ? [literal('.')] : operands;
  for (const path of lookedAt) paths.push({ how, path, cwd, reach });
  const changed = name === 'sed' && options.has('-i', '--in-place') ? operands : [];
  for (const path of changed) paths.push({ how: 'write', path, cwd });
  return { isReadOnly, paths };
}

function writerPaths({ flags, changes }: Writer, args: readonly Arg[], cwd: string | undefined): PathUse[] {
  const { operands, valuesOf } = parseOptions(args, flags);
  const known = (how: PathUse['how'], paths: readonly Arg[]): PathUse[] =>
    paths.filter((path) => !path.computed).map((path) => ({ how, path, cwd }));
  if (changes === 'all') return known('write', operands);
  const [folder] = valuesOf('-t', '--target-directory');
  const target = folder ?? operands.at(-1);
  const sources = folder ? operands : operands.slice(0, -1);
  if (!target) return [];
  // Where the target is a folder, each source lands in it under its own name.
  const landed = sources.map(({ text }) => ({ ...target, text: `${target.text}/${basename(text)}` }));
  return [...known('read', sources), ...known('write', [target, ...landed, ...(changes === 'moved' ? sources : [])])];
}

/** `test -v` evaluates its operand, so no computed word may stand where an operator could. */
function isPlainTest(args: readonly Arg[]): boolean {
  return args.every(({ text, computed }, at) => {
    if (!computed) return text !== '-v' && text !== '-R';
    const next = args[at + 1];
    return !computed.maySplit && (!computed.mayBeFlag || !next || (!next.computed && !next.text.includes('[')));
  });
}
