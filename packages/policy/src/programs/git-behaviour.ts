import type { Inspector } from '@helve/core/guard';
import { literalArg, withGlobMatches } from '../command/args.ts';
import { isOneOf, lookUpRow } from '../command/lookup.ts';
import type { ShellCommand } from '../command/types.ts';
import { parseGit, repositoryTopOf } from './git.ts';
import { type ParsedOptions, parseOptions } from './options.ts';
import { READ_ONLY_SUBCOMMANDS } from './read-only-git.ts';
import type { CommandBehaviour, PathUse } from './types.ts';

/** With these flags, a diff or a log does not show file content. */
const SUMMARIES = '--stat --numstat --shortstat --name-only --name-status --quiet -s --no-patch'.split(' ');
const PATCHES = '-p -u --patch -U --unified -L -c --cc --word-diff --color-words --check'.split(' ');

export function gitBehaviour(command: ShellCommand, inspector: Inspector): CommandBehaviour {
  const { subcommand, args, cwd, hasSafeOptions } = parseGit(command);
  const row = lookUpRow(READ_ONLY_SUBCOMMANDS, subcommand);
  const paths: PathUse[] = [{ how: 'list', path: literalArg('.'), cwd }];
  if (!row) return { isReadOnly: false, paths };
  const options = parseOptions(withGlobMatches(args), row.flags);
  // `when` may depend on the number of operands, and a computed argument could expand to any number of them.
  const fits = !row.when || (row.when(options) && !options.operands.some((arg) => arg.computed?.maySplit));
  const verbIsFirst = subcommand !== 'stash' || isOneOf(args[0]?.text ?? '', 'list show');
  const isReadOnly = hasSafeOptions && options.isUnderstood && fits && verbIsFirst;
  for (const path of options.files) paths.push({ how: 'read', path, cwd });
  if (row.operands !== 'content') return { isReadOnly, paths };
  const shown =
    subcommand === 'grep' ? grepPaths(options, cwd, inspector) : shownPaths(options, cwd, subcommand, inspector);
  return { isReadOnly, paths: [...paths, ...shown] };
}

function shownPaths(
  options: ParsedOptions,
  cwd: string | undefined,
  subcommand: string,
  inspector: Inspector,
): PathUse[] {
  const { operands, has, valuesOf } = options;
  const showsLines = has(...PATCHES) || !(subcommand === 'log' || has(...SUMMARIES));
  const ranges = isOneOf(subcommand, 'blame annotate') ? [] : valuesOf('-L');
  return [...operands, ...ranges].flatMap((arg): PathUse[] => {
    if (/^:([!^]|\(exclude\))/.test(arg.text)) return [];
    // `HEAD:.env`, `:0:.env` and `-L1,5:.env` show a file whatever the flags are.
    const named = /:([^:]+)$/.exec(arg.text)?.[1];
    if (named !== undefined && !/[$`]/.test(named)) {
      const top = cwd && repositoryTopOf(cwd, inspector);
      return [...new Set([cwd, top ?? cwd])].map((from) => ({
        how: 'mention',
        path: literalArg(named),
        cwd: from,
        isFromGit: true,
      }));
    }
    if (!showsLines || (arg.computed?.origin?.kind === 'word' && named === undefined)) return [];
    // Given a path outside the repository, `git diff` compares plain files.
    const selection = has('--no-index') ? {} : undefined;
    return [
      { how: subcommand === 'diff' || arg.computed ? 'read' : 'mention', path: arg, cwd, selection, isFromGit: true },
    ];
  });
}

function grepPaths({ operands, has }: ParsedOptions, cwd: string | undefined, inspector: Inspector): PathUse[] {
  const named = operands.slice(has('-e', '-f') ? 0 : 1);
  const present = named.filter(({ text }) => inspector.kindOf(inspector.realPath(text, cwd ?? '/')));
  // Any other word is a pathspec with a wildcard, or a revision.
  const others = named.filter((arg) => !present.includes(arg));
  const readsObjects = has('--cached') || others.some(({ text }) => !text.includes('*'));
  const tracked = has('--untracked', '--no-index') ? undefined : readsObjects ? 'objects' : 'tree';
  const roots = present.length > 0 && others.length === 0 ? present : [literalArg('.')];
  return [
    ...roots.map((path): PathUse => ({ how: 'read', path, cwd, selection: { tracked } })),
    ...named.map((path): PathUse => ({ how: 'mention', path, cwd, isFromGit: true })),
  ];
}
