import type { SkillDefinition } from './types.ts';

export const INIT_COMMAND: SkillDefinition = {
  name: 'init',
  description: 'Draft an AGENTS.md for this project',
  argumentHint: '[FOCUS]',
  argumentNames: [],
  body: `Draft an AGENTS.md at the top of this project, for a coding agent that has never seen it.

First read the README, the build and CI configuration, a few typical source and test files, and any instructions for other agents (CLAUDE.md, .cursor/rules, .github/copilot-instructions.md).

Write only what the agent could not quickly work out, and only what you found evidence for:
- the exact commands to build, lint, run all the tests, and run one test
- how the main parts fit together
- conventions that differ from the language's usual ones
- generated files, required services and other traps

Keep it under 60 lines, with no general advice and no list of files. Do not repeat a CLAUDE.md, which is loaded too. If AGENTS.md exists, keep what is still true and edit only what is wrong or missing. End by saying which commands you did not run.`,
  file: '',
  isForModel: false,
  isForUser: true,
  allowedTools: [],
  disallowedTools: [],
  confirmedCommands: [],
};
