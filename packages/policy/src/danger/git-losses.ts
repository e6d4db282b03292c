// The git commands that discard work, and how to find out what each would discard.

import type { FlagList, Options } from '../programs/options.ts';
import { isAmong, textsOf } from '../shell/args.ts';
import type { Arg } from '../shell/types.ts';

/** Lists things that would be lost. Undefined if git cannot tell. */
type Probe = (git: (...args: string[]) => Promise<string | undefined>) => Promise<string[] | undefined>;

interface Loss {
  /** Completes "it …". */
  does: string;
  probes: Probe[];
  /** It is asked about even if the probes find nothing. */
  isAlways?: boolean;
}

interface Discarder {
  /** Those that take a value, so that it is not mistaken for an operand. */
  flags?: FlagList;
  loss(options: Options, exists: (path: string) => boolean): Loss | false;
}

const lines =
  (...args: string[]): Probe =>
  async (git) =>
    (await git(...args))?.split('\n').filter(Boolean);
const unknowable: Probe = async () => undefined;

/** Changed tracked files. `unstaged` leaves out those whose changes the index holds too. A deletion is no loss. */
const changes =
  (paths: readonly Arg[], which: 'all' | 'unstaged' = 'all'): Probe =>
  async (git) => {
    const pathspec = paths.some((path) => path.computed) ? [] : textsOf(paths);
    const status = await git('status', '--porcelain', '-z', '--no-renames', '-uno', '--', ...pathspec);
    const isLost = which === 'all' ? /^(?![ D]{2}).. / : /^.[^ D] /;
    return status?.split('\0').flatMap((entry) => (isLost.test(entry) ? entry.slice(3) : []));
  };

const commits = (...revisions: string[]): Probe => lines('log', '--format=commit %h %s', '-50', ...revisions, '--');

/** The commits that no other branch, tag or remote holds, once `branch` is gone or points at `target`. */
const orphans =
  (branch: Arg | undefined, target?: Arg): Probe =>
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

const HEAD: Arg = { text: 'HEAD' };
const UNCOMMITTED = 'discards uncommitted work';
const isForced = ({ has }: Options): boolean => has('-f', '--force');
const always = (does: string, ...probes: Probe[]): Loss => ({ does, probes, isAlways: true });

/** `checkout` and `switch`, where they move to a branch. */
function switching(options: Options, resetFlags: string[]): Loss | false {
  const [reset] = options.valuesOf(...resetFlags);
  const probes = [
    ...(isForced(options) || options.has('--discard-changes') ? [changes([])] : []),
    ...(reset ? [orphans(reset, options.operands[0] ?? HEAD)] : []),
  ];
  return probes.length > 0 && { does: 'discards work', probes };
}

export const DISCARDERS: Readonly<Record<string, Discarder>> = {
  reset: {
    loss: ({ has, operands: [target], operands }) =>
      (has('--hard') || (!has('--soft', '--mixed') && operands.some((arg) => arg.computed?.mayBeFlag))) && {
        does: 'discards work',
        probes: [changes([]), ...(target ? [orphans(HEAD, target)] : [])],
      },
  },
  checkout: {
    flags: '-bB= --orphan= --conflict= --pathspec-from-file=',
    loss(options, exists) {
      const { operands, dashesAt, has } = options;
      const [first] = operands;
      const isPath = (arg: Arg): boolean =>
        arg.computed ? arg.computed.origin?.kind !== 'word' : /^:|[*?[]/.test(arg.text) || exists(arg.text);
      const start = dashesAt ?? (first && isPath(first) ? 0 : 1);
      const paths = has('-b', '-B', '--orphan') ? [] : operands.slice(start);
      if (paths.length === 0 && !has('--pathspec-from-file', '-p', '--patch')) return switching(options, ['-B']);
      return { does: UNCOMMITTED, probes: [changes(paths, start === 0 ? 'unstaged' : 'all')] };
    },
  },
  switch: {
    flags: '-cC= --create= --force-create= --orphan=',
    loss: (options) => switching(options, ['-C', '--force-create']),
  },
  restore: {
    flags: '-s= --source= --conflict= --pathspec-from-file=',
    loss({ has, operands }) {
      const isStaged = has('-S', '--staged');
      if (isStaged && !has('-W', '--worktree')) return false;
      return { does: UNCOMMITTED, probes: [changes(operands, isStaged || has('-s', '--source') ? 'all' : 'unstaged')] };
    },
  },
  clean: {
    flags: '-e= --exclude=',
    loss({ has, operands, valuesOf }) {
      const flags = ['-d', '-x', '-X'].filter((flag) => has(flag));
      const kept = valuesOf('-e', '--exclude').map(({ text }) => `--exclude=${text}`);
      const preview = lines('clean', '-nff', ...flags, ...kept, '--', ...textsOf(operands));
      const probe: Probe = async (git) => (await preview(git))?.map((line) => line.replace('Would remove ', ''));
      const probes = [operands.some((arg) => arg.computed) ? unknowable : probe];
      return !has('-n', '--dry-run') && { does: 'deletes untracked files', probes };
    },
  },
  rm: {
    loss: (options) =>
      isForced(options) && !options.has('--cached', '-n') && { does: UNCOMMITTED, probes: [changes(options.operands)] },
  },
  stash: {
    flags: '-m= --message=',
    loss({ operands: [verb, entry] }) {
      const stashes = lines('stash', 'list');
      const index =
        verb?.text === 'drop' && !entry?.computed ? Number(/\d+/.exec(entry?.text ?? '0')?.[0] ?? 0) : undefined;
      const probe: Probe = async (git) => (await stashes(git))?.filter((_, at) => index === undefined || at === index);
      return (
        (isAmong(verb?.text ?? '', 'drop clear') || !!verb?.computed) && {
          does: 'discards stashed work',
          probes: [probe],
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
        return { does: 'overwrites a branch', probes: [orphans(operands.at(-1), operands.at(-2) ?? HEAD)] };
      if (!has('-D', '-d', '--delete'))
        return { does: 'moves a branch', probes: [orphans(operands[0], operands[1] ?? HEAD)] };
      // Two branches that are deleted together do not keep each other's commits.
      const excluded = operands.map(({ text }) => `--exclude=${text}`);
      const together = commits(...textsOf(operands), '--not', ...excluded, '--branches', '--tags', '--remotes');
      return {
        does: 'deletes commits that no other branch holds',
        probes: [operands.some((arg) => arg.computed) ? unknowable : together],
      };
    },
  },
  push: {
    flags: '-o= --push-option= --repo=',
    loss({ has, operands: [remote, ...refspecs] }) {
      const rewrites = has('-f', '--force', '--force-with-lease', '--mirror', '--prune', '-d', '--delete');
      if (has('-n', '--dry-run') || !(rewrites || refspecs.some(({ text }) => /^[+:]./.test(text)))) return false;
      const probes = textsOf(refspecs).map((refspec) => {
        const [source = '', target = source] = refspec.replace(/^\+/, '').split(':');
        const published = target === 'HEAD' ? '@{upstream}' : `refs/remotes/${remote?.text}/${target}`;
        return commits(published, '--not', (!has('-d', '--delete') && source) || 'HEAD');
      });
      return always(
        'can overwrite or delete published history',
        ...(probes.length > 0 ? probes : [commits('HEAD..@{upstream}')]),
      );
    },
  },
  worktree: { loss: (options) => options.operands[0]?.text === 'remove' && isForced(options) && always(UNCOMMITTED) },
  submodule: {
    loss: (options) =>
      isAmong(options.operands[0]?.text ?? '', 'deinit update') && isForced(options) && always(UNCOMMITTED),
  },
  'checkout-index': {
    loss: (options) => isForced(options) && { does: UNCOMMITTED, probes: [changes(options.operands, 'unstaged')] },
  },
  'read-tree': { loss: ({ has }) => has('-u') && has('--reset') && { does: UNCOMMITTED, probes: [changes([])] } },
  'update-ref': { loss: ({ has }) => has('-d') && always('deletes a ref') },
  reflog: {
    loss: ({ operands }) =>
      isAmong(operands[0]?.text ?? '', 'expire delete drop') && always('erases the way back to earlier work'),
  },
  gc: { loss: ({ valuesOf }) => valuesOf('--prune').length > 0 && always('erases unreachable commits for good') },
  prune: { loss: ({ has }) => !has('-n', '--dry-run') && always('erases unreachable commits for good') },
  'filter-branch': { loss: () => always('rewrites history') },
  'filter-repo': { loss: ({ has }) => !has('--analyze') && always('rewrites history') },
};
