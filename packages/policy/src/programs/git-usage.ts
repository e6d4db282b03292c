import type { Inspector } from '@helve/core/guard';
import { isAmong, literal, rowOf, spread } from '../shell/args.ts';
import type { Command } from '../shell/types.ts';
import { parseGit, repositoryOf } from './git.ts';
import { GIT_READERS } from './git-readers.ts';
import { type Options, parseOptions } from './options.ts';
import type { PathUse, Usage } from './usage.ts';

/** With these, a diff or a log shows no line of a file. */
const SUMMARIES = ['--stat', '--numstat', '--shortstat', '--name-only', '--name-status', '--quiet', '-s', '--no-patch'];
const PATCHES = [
  '-p',
  '-u',
  '--patch',
  '-U',
  '--unified',
  '-L',
  '-c',
  '--cc',
  '--word-diff',
  '--color-words',
  '--check',
];

export function gitUsage(command: Command, inspector: Inspector): Usage {
  const { subcommand, args, cwd, isPlain } = parseGit(command);
  const reader = rowOf(GIT_READERS, subcommand);
  const paths: PathUse[] = [{ how: 'list', path: literal('.'), cwd }];
  if (!reader) return { isReadOnly: false, paths };
  const options = parseOptions(spread(args), reader.flags);
  // Where the number of operands decides, a computed one could be none or several.
  const fits = !reader.when || (reader.when(options) && !options.operands.some((arg) => arg.computed?.maySplit));
  const verbIsFirst = subcommand !== 'stash' || isAmong(args[0]?.text ?? '', 'list show');
  const isReadOnly = isPlain && options.isUnderstood && fits && verbIsFirst;
  for (const path of options.files) paths.push({ how: 'read', path, cwd });
  if (reader.operands !== 'content') return { isReadOnly, paths };
  const shown =
    subcommand === 'grep' ? grepPaths(options, cwd, inspector) : shownPaths(options, cwd, subcommand, inspector);
  return { isReadOnly, paths: [...paths, ...shown] };
}

function shownPaths(options: Options, cwd: string | undefined, subcommand: string, inspector: Inspector): PathUse[] {
  const { operands, has, valuesOf } = options;
  const showsLines = has(...PATCHES) || !(subcommand === 'log' || has(...SUMMARIES));
  const ranges = isAmong(subcommand, 'blame annotate') ? [] : valuesOf('-L');
  return [...operands, ...ranges].flatMap((arg): PathUse[] => {
    if (/^:([!^]|\(exclude\))/.test(arg.text)) return [];
    // `HEAD:.env`, `:0:.env` and `-L1,5:.env` show a file whatever the flags are.
    const named = /:([^:]+)$/.exec(arg.text)?.[1];
    if (named !== undefined && !/[$`]/.test(named)) {
      const top = cwd && repositoryOf(cwd, inspector);
      return [...new Set([cwd, top ?? cwd])].map((from) => ({
        how: 'mention',
        path: literal(named),
        cwd: from,
        isFromGit: true,
      }));
    }
    if (!showsLines || (arg.computed?.origin?.kind === 'word' && named === undefined)) return [];
    // Given a path outside the repository, `git diff` compares plain files.
    const reach = has('--no-index') ? {} : undefined;
    return [
      { how: subcommand === 'diff' || arg.computed ? 'read' : 'mention', path: arg, cwd, reach, isFromGit: true },
    ];
  });
}

function grepPaths({ operands, has }: Options, cwd: string | undefined, inspector: Inspector): PathUse[] {
  const named = operands.slice(has('-e', '-f') ? 0 : 1);
  const present = named.filter(({ text }) => inspector.kindOf(inspector.realPath(text, cwd ?? '/')));
  // Any other word is a pathspec with a wildcard, or a revision.
  const others = named.filter((arg) => !present.includes(arg));
  const readsObjects = has('--cached') || others.some(({ text }) => !text.includes('*'));
  const tracked = has('--untracked', '--no-index') ? undefined : readsObjects ? 'objects' : 'tree';
  const roots = present.length > 0 && others.length === 0 ? present : [literal('.')];
  return [
    ...roots.map((path): PathUse => ({ how: 'read', path, cwd, reach: { tracked } })),
    ...named.map((path): PathUse => ({ how: 'mention', path, cwd, isFromGit: true })),
  ];
}
