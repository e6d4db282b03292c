import { expect, test } from 'bun:test';
import { CONFIG_WRITERS } from '../src/danger/git-config.ts';
import { DISCARDERS } from '../src/danger/git-losses.ts';
import { GIT_READERS } from '../src/programs/git-readers.ts';
import { READERS } from '../src/programs/readers.ts';
import { DESTRUCTIVE_EXAMPLES } from './examples/destructive-git.ts';
import { CONFIG_EXAMPLES } from './examples/git-config-writers.ts';
import { GIT_EXAMPLES } from './examples/read-only-git.ts';
import { PROGRAM_EXAMPLES } from './examples/read-only-programs.ts';

test.each([
  ['read-only programs', READERS, PROGRAM_EXAMPLES, 'allowed'],
  ['read-only git subcommands', GIT_READERS, GIT_EXAMPLES, 'allowed'],
  ['destructive git subcommands', DISCARDERS, DESTRUCTIVE_EXAMPLES, 'asked'],
  ["git subcommands that write git's config", CONFIG_WRITERS, CONFIG_EXAMPLES, 'asked'],
])('every row in the table of %s has an example', (_, table, examples, kind) => {
  const withExample = Object.keys(examples).filter((name) => examples[name][kind]?.length > 0);
  expect(withExample.sort()).toEqual(Object.keys(table).sort());
});
