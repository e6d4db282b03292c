// Finds the commands that wrapper programs run, such as `timeout`, `sudo`, `xargs` and `bash -c`.

import { literalArg, programName, textsOf, unknownArg, withGlobMatches } from '../command/args.ts';
import { isOneOf, lookUpRow } from '../command/lookup.ts';
import type { KnownOutput, ShellArg, ShellCommand, ShellVariable } from '../command/types.ts';
import { parseFind, replacePlaceholder } from './find.ts';
import { parseGit } from './git.ts';
import { type FlagList, parseOptions } from './options.ts';

export type WrappedCommand =
  | { args: readonly ShellArg[]; variables?: readonly ShellVariable[]; folder?: ShellArg; takesInput?: boolean }
  /** Shell text. If `parameters` (`$0`, `$1`) are given, it runs in a new shell. */
  | { script: string; parameters?: Record<string, ShellArg>; folder?: ShellArg };

export interface Wrapper {
  /**
   * Which commands need approval: the `inner` ones (`timeout`), the `wrapper`, or `both`. It is the wrapper when that
   * changes what the inner command does, as `sudo` and `npx` do.
   */
  needsApproval: 'inner' | 'wrapper' | 'both';
  inner: readonly WrappedCommand[];
  /** Describes anything else that it runs which could not be analysed. */
  unknown?: string;
  isInShell?: boolean;
  passesOutput?: boolean;
}

interface PrefixProgram {
  flags: FlagList;
  /** How many operands come before the command. */
  leadingOperands?: number;
  /** The subcommands that make it a wrapper. */
  subcommands?: string;
  needsApproval?: 'wrapper';
}

/** Programs whose remaining arguments are a command, as in `timeout 5 make`. */
const PREFIX_PROGRAMS: Readonly<Record<string, PrefixProgram>> = {
  env: { flags: '-i -u= -C= --ignore-environment --unset= --chdir=' },
  timeout: { flags: '-v -k= -s= --foreground --preserve-status --kill-after= --signal=', leadingOperands: 1 },
  nice: { flags: '-# -n= --adjustment=' },
  ionice: { flags: '-t -cn=' },
  stdbuf: { flags: '-ioe=' },
  time: { flags: '-pvl -f=' },
  nohup: { flags: '' },
  setsid: { flags: '-fw' },
  command: { flags: '-p' },
  builtin: { flags: '' },
  exec: { flags: '-cl' },
  sudo: { flags: '-AbEHnPSis -ugpCDhRT= --user= --group= --preserve-env?', needsApproval: 'wrapper' },
  doas: { flags: '-n -u=', needsApproval: 'wrapper' },
  busybox: { flags: '', needsApproval: 'wrapper' },
  caffeinate: { flags: '-dimsu -tw=', needsApproval: 'wrapper' },
  flock: { flags: '-sxnuo -wE=', leadingOperands: 1, needsApproval: 'wrapper' },
  taskset: { flags: '-ac', leadingOperands: 1, needsApproval: 'wrapper' },
  strace: { flags: '-fcCqtTv -eosp=', needsApproval: 'wrapper' },
  npx: { flags: '-yq -p= --yes --no --no-install --package=', needsApproval: 'wrapper' },
  bunx: { flags: '-p= --bun --package=', needsApproval: 'wrapper' },
  npm: { flags: '-y --yes --package=', subcommands: 'exec x', needsApproval: 'wrapper' },
  pnpm: { flags: '', subcommands: 'exec dlx', needsApproval: 'wrapper' },
  yarn: { flags: '', subcommands: 'exec dlx', needsApproval: 'wrapper' },
  uv: { flags: '-q -p= --with= --python= --frozen --no-sync', subcommands: 'run', needsApproval: 'wrapper' },
  poetry: { flags: '', subcommands: 'run', needsApproval: 'wrapper' },
  bundle: { flags: '', subcommands: 'exec', needsApproval: 'wrapper' },
};

const XARGS_FLAGS = '-0rtx -ILnPsdEJ= -il? --null --no-run-if-empty --max-args= --max-procs= --delimiter= --replace?';

export function unwrap(command: ShellCommand, input: KnownOutput | undefined): Wrapper | undefined {
  const name = programName(command.args);
  const args = command.args.slice(1);
  const prefix = lookUpRow(PREFIX_PROGRAMS, name);
  if (prefix) return unwrapPrefix(name, prefix, args);
  if (isOneOf(name, 'bash sh dash zsh ksh')) return unwrapShell(name, args, input);
  switch (name) {
    case 'eval':
      return { ...script(args[0]?.text === '--' ? args.slice(1) : args), needsApproval: 'inner', isInShell: true };
    case 'trap':
      return {
        ...script(parseOptions(args, '-lp', true).operands.slice(0, 1), {}, unknownArg('')),
        needsApproval: 'wrapper',
      };
    case 'watch':
      return { ...script(parseOptions(args, '-tbegcx -d? -n=', true).operands, {}), needsApproval: 'wrapper' };
    case 'source':
    case '.':
      return isStream(args[0])
        ? { needsApproval: 'wrapper', inner: [], unknown: `the text that ${name} runs` }
        : undefined;
    case 'xargs':
      return unwrapXargs(args, input);
    case 'find': {
      const { commands } = parseFind(command);
      return commands.length > 0 ? { needsApproval: 'both', inner: commands } : undefined;
    }
    case 'git':
      return unwrapGit(command);
  }
  return undefined;
}

function unwrapPrefix(
  name: string,
  { flags, leadingOperands = 0, subcommands, needsApproval }: PrefixProgram,
  all: readonly ShellArg[],
): Wrapper | undefined {
  if (subcommands && !isOneOf(all[0]?.text ?? '', subcommands)) return undefined;
  const { operands, has, valuesOf, flags: given } = parseOptions(all.slice(subcommands ? 1 : 0), flags, true);
  if (name === 'command' && has('-v', '-V')) return undefined;
  let args = operands.slice(name === 'env' && operands[0]?.text === '-' ? 1 : leadingOperands);
  const variables: ShellVariable[] = [];
  for (const { text, computed } of isOneOf(name, 'env sudo') ? args : []) {
    const [, variable, value = ''] = /^([^=$`]+)=(.*)$/s.exec(text) ?? [];
    if (!variable || computed?.maySplit) break;
    variables.push({ name: variable, value: { text: value, computed } });
  }
  args = args.slice(variables.length);
  const own = all.slice(subcommands ? 1 : 0, all.length - args.length);
  const isUnderstood = parseOptions(own, flags, true).isUnderstood && !own.some((arg) => arg.matches);
  if (args.length === 0 && (isUnderstood || !given.has('-S'))) return undefined;
  return {
    needsApproval: needsApproval ?? 'inner',
    inner: [{ args, variables, folder: name === 'env' ? valuesOf('-C', '--chdir').at(-1) : undefined }],
    unknown: isUnderstood || needsApproval ? undefined : `an option of ${name}`,
    isInShell: isOneOf(name, 'command builtin'),
    passesOutput: !needsApproval,
  };
}

const isStream = (file: ShellArg | undefined): boolean => /^(-$|\/dev\/|\/proc\/)/.test(file?.text ?? '-');

function unwrapShell(name: string, args: readonly ShellArg[], input: KnownOutput | undefined): Wrapper | undefined {
  const { operands, has, valuesOf, isUnderstood } = parseOptions(args, '-ceuxvls -o= --login --norc --noprofile', true);
  const [first, ...others] = operands;
  if (!has('-c')) {
    const mayHideText = (!isUnderstood || first?.text.startsWith('+')) && others.length > 0;
    if (mayHideText) return { needsApproval: 'wrapper', inner: [], unknown: `an option of ${name}` };
    // Script files are not analysed. Only the sandbox restricts them.
    if ((!has('-s') && !isStream(first)) || has('--version', '--help')) return undefined;
    const text = input?.kind === 'text' && (!first || has('-s')) ? literalArg(input.text) : unknownArg('');
    return { ...script([text], {}), needsApproval: 'wrapper' };
  }
  const parameters = Object.fromEntries(others.some((arg) => arg.matches) ? [] : others.entries());
  const wrapper = script(first ? [first] : [], parameters);
  // Zsh and ksh have syntax that runs code but looks like plain text to a bash parser.
  const isBashSyntax =
    isUnderstood && isOneOf(name, 'bash sh dash') && valuesOf('-o').every(({ text }) => text === 'pipefail');
  return { ...wrapper, needsApproval: isBashSyntax ? 'inner' : 'both', passesOutput: true };
}

function script(
  words: readonly ShellArg[],
  parameters?: Record<string, ShellArg>,
  folder?: ShellArg,
): Pick<Wrapper, 'inner' | 'unknown'> {
  // Even if part of the text is computed, its literal commands must still be checked.
  const inner = [{ script: textsOf(withGlobMatches(words)).join(' '), parameters, folder }];
  return { inner, unknown: words.some((word) => word.computed) ? 'shell text that is computed' : undefined };
}

function unwrapXargs(all: readonly ShellArg[], input: KnownOutput | undefined): Wrapper {
  const { operands, has, valuesOf, isUnderstood } = parseOptions(all, XARGS_FLAGS, true);
  const command = operands.length > 0 ? operands : [literalArg('echo')];
  const origin = input?.kind === 'text' || has('-d', '--delimiter') ? undefined : input;
  const item: ShellArg = { text: '{}', computed: { maySplit: true, mayBeFlag: !origin, origin } };
  const placeholder =
    valuesOf('-I', '-J', '-i', '--replace').at(-1)?.text ?? (has('-i', '--replace') ? '{}' : undefined);
  const isLiteral = input?.kind === 'text' && /^[\w\s./-]*$/.test(input.text) && all.length === operands.length;
  const added = isLiteral ? input.text.split(/\s+/).filter(Boolean).map(literalArg) : [item];
  const args =
    placeholder === undefined
      ? [...command, ...added]
      : command.map((arg) => replacePlaceholder(arg, placeholder, item));
  return {
    needsApproval: 'inner',
    inner: [{ args, takesInput: false }],
    unknown: isUnderstood ? undefined : 'an option of xargs',
  };
}

function unwrapGit(command: ShellCommand): Wrapper | undefined {
  const { subcommand, args, settings, isSubcommandKnown } = parseGit(command);
  if (!isSubcommandKnown) return { needsApproval: 'wrapper', inner: [], unknown: 'a computed git command' };
  if (settings.some((setting) => /^alias\./i.test(setting)))
    return { needsApproval: 'wrapper', inner: [], unknown: 'a git alias' };
  let text: readonly ShellArg[] = [];
  if (subcommand === 'rebase')
    text = parseOptions(args, '-xsX= --exec=')
      .valuesOf('-x', '--exec')
      .flatMap((arg) => [arg, literalArg('\n')]);
  const runsAt = args.findIndex((arg) => isOneOf(`${subcommand}:${arg.text}`, 'bisect:run submodule:foreach'));
  if (runsAt >= 0) text = parseOptions(args.slice(runsAt + 1), '', true).operands;
  return text.length > 0 ? { ...script(text, {}), needsApproval: 'both' } : undefined;
}
