// The git subcommands that can discard work, each with queries that list what would be lost.

import { textsOf } from '../command/args.ts';
import { isOneOf } from '../command/lookup.ts';
import type { ShellArg } from '../command/types.ts';
import type { FlagList, ParsedOptions } from '../programs/options.ts';

/** Lists the files, stashes or commits that would be lost. Returns undefined if git cannot tell. */
type LossQuery = (git: (...args: string[]) => Promise<string | undefined>) => Promise<string[] | undefined>;

interface PossibleLoss {
  /** The rest of a sentence that starts with the command, such as "discards work". */
  description: string;
  queries: LossQuery[];
  /** Ask for approval even if the queries find nothing. */
  alwaysAsks?: boolean;
}

interface DestructiveSubcommand {
  /** The flags that take a value, so that the value is not mistaken for an operand. */
  flags?: FlagList;
  loss(options: ParsedOptions, exists: (path: string) => boolean): PossibleLoss | false;
}

const outputLines =
  (...args: string[]): LossQuery =>
  async (git) =>
    (await git(...args))?.split('\n').filter(Boolean);
const unknownLoss: LossQuery = async () => undefined;

/**
 * Lists changed tracked files. `unstaged` leaves out files whose changes are all staged. Deleted files are left out,
 * because restoring one loses nothing.
 */
const changedFiles =
  (paths: readonly ShellArg[], which: 'all' | 'unstaged' = 'all'): LossQuery =>
  async (git) => {
    const pathspec = paths.some((path) => path.computed) ? [] : textsOf(paths);
    const status = await git('status', '--porcelain', '-z', '--no-renames', '-uno', '--', ...pathspec);
    const isLost = which === 'all' ? /^(?![ D]{2}).. / : /^.[^ D] /;
    return status?.split('\0').flatMap((entry) => (isLost.test(entry) ? entry.slice(3) : []));
  };

const commits = (...revisions: string[]): LossQuery =>
  outputLines('log', '--format=commit %h %s', '-50', ...revisions, '--');

/** Lists the commits that no branch, tag or remote would contain after `branch` is deleted or moved to `target`. */
const orphanedCommits =
  (branch: ShellArg | undefined, target?: ShellArg): LossQuery =>
  async (git) => {
    if (!branch || branch.computed || target?.computed) return undefined;
    const name = branch.text === 'HEAD' ? (await git('rev-parse', '--abbrev-ref', 'HEAD'))?.trim() : branch.text;
    if (!name || (await git('rev-parse', '--verify', '--quiet', name)) === undefined) return [];
    return commits(
      name,
      '--not',
      ...(target ? [target.text] : []),
      `--exclude=${name}`,
      '--branches',
      '--tags',
      '--remotes',
    )(git);
  };

const HEAD: ShellArg = { text: 'HEAD' };
const UNCOMMITTED = 'discards uncommitted work';
const isForced = ({ has }: ParsedOptions): boolean => has('-f', '--force');
const alwaysAsk = (description: string, ...queries: LossQuery[]): PossibleLoss => ({
  description,
  queries,
  alwaysAsks: true,
});

/** What `checkout` or `switch` can discard when it changes branch. */
function switchLoss(options: ParsedOptions, resetFlags: string[]): PossibleLoss | false {
  const [reset] = options.valuesOf(...resetFlags);
  const queries = [
    ...(isForced(options) || options.has('--discard-changes') ? [changedFiles([])] : []),
    ...(reset ? [orphanedCommits(reset, options.operands[0] ?? HEAD)] : []),
  ];
  return queries.length > 0 && { description: 'discards work', queries };
}

export const DESTRUCTIVE_SUBCOMMANDS: Readonly<Record<string, DestructiveSubcommand>> = {
  reset: {
    loss: ({ has, operands: [target], operands }) =>
      (has('--hard') || (!has('--soft', '--mixed') && operands.some((arg) => arg.computed?.mayBeFlag))) && {
        description: 'discards work',
        queries: [changedFiles([]), ...(target ? [orphanedCommits(HEAD, target)] : [])],
      },
  },
  checkout: {
    flags: '-bB= --orphan= --conflict= --pathspec-from-file=',
    loss(options, exists) {
      const { operands, dashesAt, has } = options;
      const [first] = operands;
      const isPath = (arg: ShellArg): boolean =>
        arg.computed ? arg.computed.origin?.kind !== 'word' : /^:|[*?[]/.test(arg.text) || exists(arg.text);
      const start = dashesAt ?? (first && isPath(first) ? 0 : 1);
      const paths = has('-b', '-B', '--orphan') ? [] : operands.slice(start);
      if (paths.length === 0 && !has('--pathspec-from-file', '-p', '--patch')) return switchLoss(options, ['-B']);
      return { description: UNCOMMITTED, queries: [changedFiles(paths, start === 0 ? 'unstaged' : 'all')] };
    },
  },
  switch: {
    flags: '-cC= --create= --force-create= --orphan=',
    loss: (options) => switchLoss(options, ['-C', '--force-create']),
  },
  restore: {
    flags: '-s= --source= --conflict= --pathspec-from-file=',
    loss({ has, operands }) {
      const isStaged = has('-S', '--staged');
      if (isStaged && !has('-W', '--worktree')) return false;
      return {
        description: UNCOMMITTED,
        queries: [changedFiles(operands, isStaged || has('-s', '--source') ? 'all' : 'unstaged')],
      };
    },
  },
  clean: {
    flags: '-e= --exclude=',
    loss({ has, operands, valuesOf }) {
      const flags = ['-d', '-x', '-X'].filter((flag) => has(flag));
      const kept = valuesOf('-e', '--exclude').map(({ text }) => `--exclude=${text}`);
      const preview = outputLines('clean', '-nff', ...flags, ...kept, '--', ...textsOf(operands));
      const query: LossQuery = async (git) => (await preview(git))?.map((line) => line.replace('Would remove ', ''));
      const queries = [operands.some((arg) => arg.computed) ? unknownLoss : query];
      return !has('-n', '--dry-run') && { description: 'deletes untracked files', queries };
    },
  },
  rm: {
    loss: (options) =>
      isForced(options) &&
      !options.has('--cached', '-n') && { description: UNCOMMITTED, queries: [changedFiles(options.operands)] },
  },
  stash: {
    flags: '-m= --message=',
    loss({ operands: [verb, entry] }) {
      const stashes = outputLines('stash', 'list');
      const index =
        verb?.text === 'drop' && !entry?.computed ? Number(/\d+/.exec(entry?.text ?? '0')?.[0] ?? 0) : undefined;
      const query: LossQuery = async (git) =>
        (await stashes(git))?.filter((_, at) => index === undefined || at === index);
      return (
        (isOneOf(verb?.text ?? '', 'drop clear') || !!verb?.computed) && {
          description: 'discards stashed work',
          queries: [query],
        }
      );
    },
  },
  branch: {
    loss(options) {
      const { has, operands } = options;
      if (has('-r', '--remotes') || (!has('-D', '-M', '-C') && !isForced(options))) return false;
      const isRenamed = has('-M', '-C', '-m', '-c', '--move', '--copy');
      if (isRenamed)
        return {
          description: 'overwrites a branch',
          queries: [orphanedCommits(operands.at(-1), operands.at(-2) ?? HEAD)],
        };
      if (!has('-D', '-d', '--delete'))
        return { description: 'moves a branch', queries: [orphanedCommits(operands[0], operands[1] ?? HEAD)] };
      // Exclude all of the deleted branches, because a commit that only they contain is lost too.
      const excluded = operands.map(({ text }) => `--exclude=${text}`);
      const together = commits(...textsOf(operands), '--not', ...excluded, '--branches', '--tags', '--remotes');
      return {
        description: 'deletes commits that are on no other branch',
        queries: [operands.some((arg) => arg.computed) ? unknownLoss : together],
      };
    },
  },
  push: {
    flags: '-o= --push-option= --repo=',
    loss({ has, operands: [remote, ...refspecs] }) {
      const rewrites = has('-f', '--force', '--force-with-lease', '--mirror', '--prune', '-d', '--delete');
      if (has('-n', '--dry-run') || !(rewrites || refspecs.some(({ text }) => /^[+:]./.test(text)))) return false;
      const queries = textsOf(refspecs).map((refspec) => {
        const [source = '', target = source] = refspec.replace(/^\+/, '').split(':');
        const published = target === 'HEAD' ? '@{upstream}' : `refs/remotes/${remote?.text}/${target}`;
        return commits(published, '--not', (!has('-d', '--delete') && source) || 'HEAD');
      });
      return alwaysAsk(
        'can overwrite or delete published history',
        ...(queries.length > 0 ? queries : [commits('HEAD..@{upstream}')]),
      );
    },
  },
  worktree: {
    loss: (options) => options.operands[0]?.text === 'remove' && isForced(options) && alwaysAsk(UNCOMMITTED),
  },
  submodule: {
    loss: (options) =>
      isOneOf(options.operands[0]?.text ?? '', 'deinit update') && isForced(options) && alwaysAsk(UNCOMMITTED),
  },
  'checkout-index': {
    loss: (options) =>
      isForced(options) && { description: UNCOMMITTED, queries: [changedFiles(options.operands, 'unstaged')] },
  },
  'read-tree': {
    loss: ({ has }) => has('-u') && has('--reset') && { description: UNCOMMITTED, queries: [changedFiles([])] },
  },
  'update-ref': { loss: ({ has }) => has('-d') && alwaysAsk('deletes a ref') },
  reflog: {
    loss: ({ operands }) =>
      isOneOf(operands[0]?.text ?? '', 'expire delete drop') &&
      alwaysAsk('erases the reflog entries that are needed to recover earlier work'),
  },
  gc: { loss: ({ valuesOf }) => valuesOf('--prune').length > 0 && alwaysAsk('permanently erases unreachable commits') },
  prune: { loss: ({ has }) => !has('-n', '--dry-run') && alwaysAsk('permanently erases unreachable commits') },
  'filter-branch': { loss: () => alwaysAsk('rewrites history') },
  'filter-repo': { loss: ({ has }) => !has('--analyze') && alwaysAsk('rewrites history') },
};
