// Programs that run other commands.
import { isAmong, literal, nameOf, rowOf, spread, textsOf, unknownArg } from '../shell/args.ts';
import type { Arg, Command, Output, Variable } from '../shell/types.ts';
import { fillIn, parseFind } from './find.ts';
import { parseGit } from './git.ts';
import { type FlagList, parseOptions } from './options.ts';

export type Inner =
  | { args: readonly Arg[]; variables?: readonly Variable[]; folder?: Arg; takesInput?: boolean }
  /** With `parameters` (`$0`, `$1`), it runs in a new shell. */
  | { script: string; parameters?: Record<string, Arg>; folder?: Arg };

export interface Wrapping {
  /**
   * `transparent`: only the inner commands need approval. `covering`: only the wrapper does, since what it runs is
   * not quite the inner command (`sudo`, `npx`). `both`: each does.
   */
  role: 'transparent' | 'covering' | 'both';
  inner: readonly Inner[];
  /** What it runs beyond `inner`. */
  unknown?: string;
  isInShell?: boolean;
  passesOutput?: boolean;
}

interface Prefix {
  flags: FlagList;
  /** How many operands come before the command. */
  skips?: number;
  /** The subcommands that make it a wrapper. */
  after?: string;
  role?: 'covering';
}

/** Each is followed by a command: `timeout 5 make`. */
const PREFIXES: Readonly<Record<string, Prefix>> = {
  env: { flags: '-i -u= -C= --ignore-environment --unset= --chdir=' },
  timeout: { flags: '-v -k= -s= --foreground --preserve-status --kill-after= --signal=', skips: 1 },
  nice: { flags: '-# -n= --adjustment=' },
  ionice: { flags: '-t -cn=' },
  stdbuf: { flags: '-ioe=' },
  time: { flags: '-pvl -f=' },
  nohup: { flags: '' },
  setsid: { flags: '-fw' },
  command: { flags: '-p' },
  builtin: { flags: '' },
  exec: { flags: '-cl' },
  sudo: { flags: '-AbEHnPSis -ugpCDhRT= --user= --group= --preserve-env?', role: 'covering' },
  doas: { flags: '-n -u=', role: 'covering' },
  busybox: { flags: '', role: 'covering' },
  caffeinate: { flags: '-dimsu -tw=', role: 'covering' },
  flock: { flags: '-sxnuo -wE=', skips: 1, role: 'covering' },
  taskset: { flags: '-ac', skips: 1, role: 'covering' },
  strace: { flags: '-fcCqtTv -eosp=', role: 'covering' },
  npx: { flags: '-yq -p= --yes --no --no-install --package=', role: 'covering' },
  bunx: { flags: '-p= --bun --package=', role: 'covering' },
  npm: { flags: '-y --yes --package=', after: 'exec x', role: 'covering' },
  pnpm: { flags: '', after: 'exec dlx', role: 'covering' },
  yarn: { flags: '', after: 'exec dlx', role: 'covering' },
  uv: { flags: '-q -p= --with= --python= --frozen --no-sync', after: 'run', role: 'covering' },
  poetry: { flags: '', after: 'run', role: 'covering' },
  bundle: { flags: '', after: 'exec', role: 'covering' },
};

const XARGS_FLAGS = '-0rtx -ILnPsdEJ= -il? --null --no-run-if-empty --max-args= --max-procs= --delimiter= --replace?';

export function unwrap(command: Command, input: Output | undefined): Wrapping | undefined {
  const name = nameOf(command.args);
  const args = command.args.slice(1);
  const prefix = rowOf(PREFIXES, name);
  if (prefix) return unwrapPrefix(name, prefix, args);
  if (isAmong(name, 'bash sh dash zsh ksh')) return unwrapShell(name, args, input);
  switch (name) {
    case 'eval':
      return { ...script(args[0]?.text === '--' ? args.slice(1) : args), role: 'transparent', isInShell: true };
    case 'trap':
      return { ...script(parseOptions(args, '-lp', true).operands.slice(0, 1), {}, unknownArg('')), role: 'covering' };
    case 'watch':
      return { ...script(parseOptions(args, '-tbegcx -d? -n=', true).operands, {}), role: 'covering' };
    case 'source':
    case '.':
      return isStream(args[0]) ? { role: 'covering', inner: [], unknown: `the text that ${name} runs` } : undefined;
    case 'xargs':
      return unwrapXargs(args, input);
    case 'find': {
      const { commands } = parseFind(command);
      return commands.length > 0 ? { role: 'both', inner: commands } : undefined;
    }
    case 'git':
      return unwrapGit(command);
  }
  return undefined;
}

function unwrapPrefix(
  name: string,
  { flags, skips = 0, after, role }: Prefix,
  all: readonly Arg[],
): Wrapping | undefined {
  if (after && !isAmong(all[0]?.text ?? '', after)) return undefined;
  const { operands, has, valuesOf, flags: given } = parseOptions(all.slice(after ? 1 : 0), flags, true);
  if (name === 'command' && has('-v', '-V')) return undefined;
  let args = operands.slice(name === 'env' && operands[0]?.text === '-' ? 1 : skips);
  const variables: Variable[] = [];
  for (const { text, computed } of isAmong(name, 'env sudo') ? args : []) {
    const [, variable, value = ''] = /^([^=$`]+)=(.*)$/s.exec(text) ?? [];
    if (!variable || computed?.maySplit) break;
    variables.push({ name: variable, value: { text: value, computed } });
  }
  args = args.slice(variables.length);
  const own = all.slice(after ? 1 : 0, all.length - args.length);
  const isClear = parseOptions(own, flags, true).isUnderstood && !own.some((arg) => arg.matches);
  if (args.length === 0 && (isClear || !given.has('-S'))) return undefined;
  return {
    role: role ?? 'transparent',
    inner: [{ args, variables, folder: name === 'env' ? valuesOf('-C', '--chdir').at(-1) : undefined }],
    unknown: isClear || role ? undefined : `an option of ${name}`,
    isInShell: isAmong(name, 'command builtin'),
    passesOutput: !role,
  };
}

const isStream = (file: Arg | undefined): boolean => /^(-$|\/dev\/|\/proc\/)/.test(file?.text ?? '-');

function unwrapShell(name: string, args: readonly Arg[], input: Output | undefined): Wrapping | undefined {
  const { operands, has, valuesOf, isUnderstood } = parseOptions(args, '-ceuxvls -o= --login --norc --noprofile', true);
  const [first, ...others] = operands;
  if (!has('-c')) {
    const mayHideText = (!isUnderstood || first?.text.startsWith('+')) && others.length > 0;
    if (mayHideText) return { role: 'covering', inner: [], unknown: `an option of ${name}` };
    // What a script file does is left to the sandbox.
    if ((!has('-s') && !isStream(first)) || has('--version', '--help')) return undefined;
    const text = input?.kind === 'text' && (!first || has('-s')) ? literal(input.text) : unknownArg('');
    return { ...script([text], {}), role: 'covering' };
  }
  const parameters = Object.fromEntries(others.some((arg) => arg.matches) ? [] : others.entries());
  const wrapping = script(first ? [first] : [], parameters);
  // Zsh and ksh have syntax that bash reads as harmless text.
  const isPlain =
    isUnderstood && isAmong(name, 'bash sh dash') && valuesOf('-o').every(({ text }) => text === 'pipefail');
  return { ...wrapping, role: isPlain ? 'transparent' : 'both', passesOutput: true };
}

function script(
  words: readonly Arg[],
  parameters?: Record<string, Arg>,
  folder?: Arg,
): Pick<Wrapping, 'inner' | 'unknown'> {
  // Even when part of the text is computed, the commands that are spelled out in it are worth knowing.
  const inner = [{ script: textsOf(spread(words)).join(' '), parameters, folder }];
  return { inner, unknown: words.some((word) => word.computed) ? 'shell text that is computed' : undefined };
}

function unwrapXargs(all: readonly Arg[], input: Output | undefined): Wrapping {
  const { operands, has, valuesOf, isUnderstood } = parseOptions(all, XARGS_FLAGS, true);
  const command = operands.length > 0 ? operands : [literal('echo')];
  const origin = input?.kind === 'text' || has('-d', '--delimiter') ? undefined : input;
  const item: Arg = { text: '{}', computed: { maySplit: true, mayBeFlag: !origin, origin } };
  const mark = valuesOf('-I', '-J', '-i', '--replace').at(-1)?.text ?? (has('-i', '--replace') ? '{}' : undefined);
  const isSpelledOut = input?.kind === 'text' && /^[\w\s./-]*$/.test(input.text) && all.length === operands.length;
  const added = isSpelledOut ? input.text.split(/\s+/).filter(Boolean).map(literal) : [item];
  const args = mark === undefined ? [...command, ...added] : command.map((arg) => fillIn(arg, mark, item));
  return {
    role: 'transparent',
    inner: [{ args, takesInput: false }],
    unknown: isUnderstood ? undefined : 'an option of xargs',
  };
}

function unwrapGit(command: Command): Wrapping | undefined {
  const { subcommand, args, settings, isClear } = parseGit(command);
  if (!isClear) return { role: 'covering', inner: [], unknown: 'a computed git command' };
  if (settings.some((setting) => /^alias\./i.test(setting)))
    return { role: 'covering', inner: [], unknown: 'a git alias' };
  let text: readonly Arg[] = [];
  if (subcommand === 'rebase')
    text = parseOptions(args, '-xsX= --exec=')
      .valuesOf('-x', '--exec')
      .flatMap((arg) => [arg, literal('\n')]);
  const runsAt = args.findIndex((arg) => isAmong(`${subcommand}:${arg.text}`, 'bisect:run submodule:foreach'));
  if (runsAt >= 0) text = parseOptions(args.slice(runsAt + 1), '', true).operands;
  return text.length > 0 ? { ...script(text, {}), role: 'both' } : undefined;
}
