import { type Environment, withoutCredentials } from '@helve/system';

/** Nobody is at a terminal, so whatever would wait for one returns at once. */
const UNATTENDED: Environment = {
  EDITOR: 'true',
  VISUAL: 'true',
  GIT_EDITOR: 'true',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  MANPAGER: 'cat',
  GIT_TERMINAL_PROMPT: '0',
  TERM: 'dumb',
};

/** The agent's environment as commands get it. */
export function commandEnvironment(inherited: Environment): Environment {
  return { ...withoutCredentials(inherited), ...UNATTENDED };
}
