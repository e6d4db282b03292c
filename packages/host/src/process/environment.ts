import { type Environment, type VariableFilter, withoutCredentials } from '@helve/system';

/** Commands have no terminal, so these make editors, pagers and prompts return immediately. */
const NON_INTERACTIVE: Environment = {
  EDITOR: 'true',
  VISUAL: 'true',
  GIT_EDITOR: 'true',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  MANPAGER: 'cat',
  GIT_TERMINAL_PROMPT: '0',
  TERM: 'dumb',
};

/** Returns the environment for commands: the agent's own, without its credentials. */
export function commandEnvironment(inherited: Environment, hide?: VariableFilter): Environment {
  return { ...withoutCredentials(inherited, hide), ...NON_INTERACTIVE };
}
