import { expect, test } from 'bun:test';
import { DESTRUCTIVE_SUBCOMMANDS } from '../src/danger/destructive-git.ts';
import { READ_ONLY_SUBCOMMANDS } from '../src/programs/read-only-git.ts';
import { READ_ONLY_PROGRAMS } from '../src/programs/read-only-programs.ts';
import { CONFIG_WRITERS } from '../src/sandbox-limits/git-config-writers.ts';
import { DESTRUCTIVE_EXAMPLES } from './examples/destructive-git.ts';
import { CONFIG_EXAMPLES } from './examples/git-config-writers.ts';
import { GIT_EXAMPLES } from './examples/read-only-git.ts';
import { PROGRAM_EXAMPLES } from './examples/read-only-programs.ts';

test.each([
  ['read-only programs', READ_ONLY_PROGRAMS, PROGRAM_EXAMPLES, 'allowed'],
  ['read-only git subcommands', READ_ONLY_SUBCOMMANDS, GIT_EXAMPLES, 'allowed'],
  ['destructive git subcommands', DESTRUCTIVE_SUBCOMMANDS, DESTRUCTIVE_EXAMPLES, 'asked'],
  ["git subcommands that write git's config", CONFIG_WRITERS, CONFIG_EXAMPLES, 'asked'],
])('every row in the table of %s has an example', (_, table, examples, kind) => {
  const withExample = Object.keys(examples).filter((name) => examples[name][kind]?.length > 0);
  expect(withExample.sort()).toEqual(Object.keys(table).sort());
});
