import { expect, test } from 'bun:test';
import { expandRuleFlags } from '../src/commands/rule-words.ts';

const [ALLOW, DENY] = ['--allowedTools', '--disallowedTools'];

test.each([
  [
    [DENY, 'Edit', 'Bash(rm *)', 'mcp__db', 'Tidy up'],
    [DENY, 'Edit', DENY, 'Bash(rm *)', DENY, 'mcp__db', 'Tidy up'],
  ],
  [
    [DENY, 'Edit', 'KillShell', 'Deploy', 'Bash(rm *)', 'Tidy up', 'Read'],
    [DENY, 'Edit', DENY, 'KillShell', DENY, 'Bash(rm *)', 'Deploy', 'Tidy up', 'Read'],
  ],
  [
    ['--allowed-tools', 'Edit', 'Read,Grep', '-p'],
    [ALLOW, 'Edit', ALLOW, 'Read,Grep', '-p'],
  ],
  [
    ['--disallowed-tools=Edit', 'Read'],
    [DENY, 'Edit', 'Read'],
  ],
])('%j gives each rule a flag', async (args, expected) => {
  expect((await expandRuleFlags(args)).args).toEqual(expected);
});

test.each([
  [[ALLOW, 'Edit', 'Read the notes (all of them)', 'Bash']],
  [[ALLOW, 'Edit', 'fix(parser)']],
  [[ALLOW, 'Edit', 'Refactor']],
  [[ALLOW, 'Edit', '--', 'Read']],
  [['tool', ALLOW, 'Edit', 'Read', '{}']],
])('%j has no further rule', async (args) => {
  expect(await expandRuleFlags(args)).toEqual({ args, last: undefined });
});
