// What a command prints, where that is known. It lets `cat $(git ls-files)` and `find … | xargs grep` be understood.
import { basename, dirname } from 'node:path';
import { literal, spread, textsOf, trustedNameOf } from '../shell/args.ts';
import type { Arg, Command, Output, Reach, Surroundings } from '../shell/types.ts';
import { parseFind } from './find.ts';
import { parseGit, repositoryOf } from './git.ts';
import { GIT_READERS } from './git-readers.ts';
import { type FlagList, parseOptions } from './options.ts';
import { READERS } from './readers.ts';
import { isGenuine, usageOf } from './usage.ts';

/** With only these flags, each prints some of its input's lines, whole. */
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

export function outputOf(command: Command, input: Output | undefined, surroundings: Surroundings): Output | undefined {
  const { cwd } = command;
  const name = trustedNameOf(command.args);
  const args = spread(command.args.slice(1));
  const names = (roots: readonly Arg[], reach: Reach): Output | undefined =>
    cwd === undefined ? undefined : { kind: 'names', roots, cwd, reach };

  const filter = LINE_FILTERS.get(name);
  if (filter && input && input.kind !== 'text') {
    const { isUnderstood, operands } = parseOptions(args, filter.flags);
    if (isUnderstood && operands.length === filter.operands) {
      return input.kind === 'word' ? input : { ...input, reach: { ...input.reach, isNarrowed: true } };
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
      // The name is made up, but any name in the temporary folder is judged alike.
      return /^(-d)?$/.test(textsOf(args).join(' ')) && isGenuine(command)
        ? { kind: 'text', text: `${surroundings.tempDir}/tmp.XXXXXXXXXX\n` }
        : undefined;
    case 'nproc':
    case 'wc':
      return /^(-[lcwm])?$/.test(textsOf(args).join(' ')) ? { kind: 'word' } : undefined;
    case 'find': {
      const { printsOnlyNames, roots, reach } = parseFind(command);
      return printsOnlyNames ? names(roots, reach) : undefined;
    }
    case 'ls': {
      const { isUnderstood, operands } = parseOptions(args, '-1tSrd');
      return isUnderstood ? names([literal('.'), ...operands], { isNarrowed: true }) : undefined;
    }
    case 'grep':
    case 'rg': {
      if (!listsFiles(args, READERS[name]?.flags)) return undefined;
      const { isReadOnly, paths } = usageOf(command, surroundings.inspector);
      const roots = paths.map(({ path }) => path);
      return isReadOnly ? names(roots, { ...paths.at(-1)?.reach, isNarrowed: true }) : undefined;
    }
    case 'git':
      return gitOutput(command, surroundings);
  }
  return undefined;
}

function listsFiles(args: readonly Arg[], list: FlagList = ''): boolean {
  const { flags, isUnderstood } = parseOptions(args, list);
  const hasAny = (names: string): boolean => names.split(' ').some((name) => flags.has(name));
  const printsMore = hasAny(
    '-c --count --count-matches --json --stats --vimgrep --type-list --color --colour -p --pretty',
  );
  return isUnderstood && hasAny('-l --files --files-with-matches') && !printsMore;
}

function gitOutput(command: Command, { inspector }: Surroundings): Output | undefined {
  const { subcommand, args, cwd } = parseGit(command);
  if (cwd === undefined || cwd !== command.cwd || args.some((arg) => arg.computed)) return undefined;
  const line = [subcommand, ...textsOf(args)].join(' ');
  if (REVISION_QUERY.test(line) || line === 'branch --show-current') return { kind: 'word' };
  const top = repositoryOf(cwd, inspector);
  if (top === undefined) return undefined;
  if (line === 'rev-parse --show-toplevel') return { kind: 'text', text: top };
  if (
    subcommand === 'grep' &&
    listsFiles(args, GIT_READERS.grep?.flags) &&
    !/ --(no-index|untracked)|\.\.| [/:]/.test(line)
  ) {
    return { kind: 'names', roots: [literal('.')], cwd, reach: { tracked: 'tree', isNarrowed: true } };
  }
  const listing = parseOptions(args, LISTING_FLAGS);
  const isListing = subcommand === 'ls-files' || (subcommand === 'diff' && listing.has('--name-only'));
  if (!isListing || !listing.isUnderstood) return undefined;
  const globs = textsOf(listing.operands);
  const reach: Reach = {
    names: globs.length > 0 && globs.every((glob) => /^\*\.\w+$/.test(glob)) ? globs : undefined,
    tracked: listing.has('-o', '--others') ? undefined : 'tree',
    isNarrowed: true,
  };
  return globs.some((glob) => /^[/:]|^\.\.|\/\.\./.test(glob))
    ? undefined
    : { kind: 'names', roots: [literal('.')], cwd, reach };
}
