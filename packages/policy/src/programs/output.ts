// Predicts what a command prints, so that `cat $(git ls-files)` and `find … | xargs grep` can be analysed.

import { basename, dirname } from 'node:path';
import { literalArg, textsOf, trustedProgramName, withGlobMatches } from '../command/args.ts';
import type { AnalysisEnvironment, FileSelection, KnownOutput, ShellArg, ShellCommand } from '../command/types.ts';
import { behaviourOf, isStandardProgram } from './behaviour.ts';
import { parseFind } from './find.ts';
import { parseGit, repositoryTopOf } from './git.ts';
import { type FlagList, parseOptions } from './options.ts';
import { READ_ONLY_SUBCOMMANDS } from './read-only-git.ts';
import { READ_ONLY_PROGRAMS } from './read-only-programs.ts';

/** With only these flags, each program prints a subset of its input lines, unchanged. */
const LINE_FILTERS: ReadonlyMap<string, { flags: FlagList; operands: number }> = new Map([
  ['sort', { flags: '-rnuzVfh', operands: 0 }],
  ['uniq', { flags: '', operands: 0 }],
  ['head', { flags: '-# -n=', operands: 0 }],
  ['tail', { flags: '-# -n=', operands: 0 }],
  ['grep', { flags: '-viEFwz', operands: 1 }],
]);

/** Git commands that print only commits or their names. */
const REVISION_QUERY =
  /^(rev-parse( --(short|verify|abbrev-ref))*|merge-base|describe( --[\w=]+)*|(rev-list|log( -(n ?)?\d+)? --(format=|pretty=(format:)?)%[hH])( -(n ?)?\d+| --(count|all|reverse|max-(count|parents)=\d+))*)( [\w@][^\s:]*)*( -\d+)?( --( \S+)+)?$/;
const LISTING_FLAGS = '-zmoc --cached --staged --others --modified --exclude-standard --name-only --diff-filter=';

export function outputOf(
  command: ShellCommand,
  input: KnownOutput | undefined,
  environment: AnalysisEnvironment,
): KnownOutput | undefined {
  const { cwd } = command;
  const name = trustedProgramName(command.args);
  const args = withGlobMatches(command.args.slice(1));
  const names = (roots: readonly ShellArg[], selection: FileSelection): KnownOutput | undefined =>
    cwd === undefined ? undefined : { kind: 'names', roots, cwd, selection };

  const filter = LINE_FILTERS.get(name);
  if (filter && input && input.kind !== 'text') {
    const { isUnderstood, operands } = parseOptions(args, filter.flags);
    if (isUnderstood && operands.length === filter.operands) {
      return input.kind === 'word' ? input : { ...input, selection: { ...input.selection, isNarrowed: true } };
    }
  }
  switch (name) {
    case 'cat':
      return args.length === 0 ? input : undefined;
    case 'echo': {
      const text = textsOf(args).join(' ');
      return args.some((arg) => arg.computed) || /^-|\\/.test(text) ? undefined : { kind: 'text', text: `${text}\n` };
    }
    case 'pwd':
      return cwd !== undefined && args.length === 0 ? { kind: 'text', text: cwd } : undefined;
    case 'basename':
    case 'dirname': {
      const [path, suffix] = textsOf(args);
      if (!path || args.length > 2 || args.some((arg) => arg.computed || /^-|\/\/|^\/$/.test(arg.text)))
        return undefined;
      if (name === 'dirname') return suffix ? undefined : { kind: 'text', text: `${dirname(path)}\n` };
      return { kind: 'text', text: `${basename(path, suffix === basename(path) ? '' : suffix)}\n` };
    }
    case 'mktemp':
      // The real name is random, but every name in the temporary folder gets the same verdict.
      return /^(-d)?$/.test(textsOf(args).join(' ')) && isStandardProgram(command)
        ? { kind: 'text', text: `${environment.tempDir}/tmp.XXXXXXXXXX\n` }
        : undefined;
    case 'nproc':
    case 'wc':
      return /^(-[lcwm])?$/.test(textsOf(args).join(' ')) ? { kind: 'word' } : undefined;
    case 'find': {
      const { printsOnlyNames, roots, selection } = parseFind(command);
      return printsOnlyNames ? names(roots, selection) : undefined;
    }
    case 'ls': {
      const { isUnderstood, operands } = parseOptions(args, '-1tSrd');
      return isUnderstood ? names([literalArg('.'), ...operands], { isNarrowed: true }) : undefined;
    }
    case 'grep':
    case 'rg': {
      if (!listsFiles(args, READ_ONLY_PROGRAMS[name]?.flags)) return undefined;
      const { isReadOnly, paths } = behaviourOf(command, environment.inspector);
      const roots = paths.map(({ path }) => path);
      return isReadOnly ? names(roots, { ...paths.at(-1)?.selection, isNarrowed: true }) : undefined;
    }
    case 'git':
      return gitOutput(command, environment);
  }
  return undefined;
}

function listsFiles(args: readonly ShellArg[], list: FlagList = ''): boolean {
  const { flags, isUnderstood } = parseOptions(args, list);
  const hasAny = (names: string): boolean => names.split(' ').some((name) => flags.has(name));
  const printsMore = hasAny(
    '-c --count --count-matches --json --stats --vimgrep --type-list --color --colour -p --pretty',
  );
  return isUnderstood && hasAny('-l --files --files-with-matches') && !printsMore;
}

function gitOutput(command: ShellCommand, { inspector }: AnalysisEnvironment): KnownOutput | undefined {
  const { subcommand, args, cwd } = parseGit(command);
  if (cwd === undefined || cwd !== command.cwd || args.some((arg) => arg.computed)) return undefined;
  const line = [subcommand, ...textsOf(args)].join(' ');
  if (REVISION_QUERY.test(line) || line === 'branch --show-current') return { kind: 'word' };
  const top = repositoryTopOf(cwd, inspector);
  if (top === undefined) return undefined;
  if (line === 'rev-parse --show-toplevel') return { kind: 'text', text: top };
  if (
    subcommand === 'grep' &&
    listsFiles(args, READ_ONLY_SUBCOMMANDS.grep?.flags) &&
    !/ --(no-index|untracked)|\.\.| [/:]/.test(line)
  ) {
    return { kind: 'names', roots: [literalArg('.')], cwd, selection: { tracked: 'tree', isNarrowed: true } };
  }
  const listing = parseOptions(args, LISTING_FLAGS);
  const isListing = subcommand === 'ls-files' || (subcommand === 'diff' && listing.has('--name-only'));
  if (!isListing || !listing.isUnderstood) return undefined;
  const globs = textsOf(listing.operands);
  const selection: FileSelection = {
    names: globs.length > 0 && globs.every((glob) => /^\*\.\w+$/.test(glob)) ? globs : undefined,
    tracked: listing.has('-o', '--others') ? undefined : 'tree',
    isNarrowed: true,
  };
  return globs.some((glob) => /^[/:]|^\.\.|\/\.\./.test(glob))
    ? undefined
    : { kind: 'names', roots: [literalArg('.')], cwd, selection };
}
