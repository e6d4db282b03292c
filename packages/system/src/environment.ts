export type Environment = Record<string, string | undefined>;

const CREDENTIAL = /^(ANTHROPIC|HELVE|CLAUDE_CODE)_(\w+_)?(KEY|TOKEN|SECRET|HEADERS)(_FILE)?$/;
const URL_WITH_PASSWORD = /^\w+:\/\/[^/]*@/;

const isCredential = (name: string, value = ''): boolean =>
  CREDENTIAL.test(name) || (name === 'ANTHROPIC_BASE_URL' && URL_WITH_PASSWORD.test(value));

/** Says whether a variable holds a further credential, such as the key of another model provider. */
export type VariableFilter = (name: string, value: string) => boolean;

/** What a process that the agent starts may inherit: everything but the agent's own access to its model. */
export const withoutCredentials = (env: Environment, hide?: VariableFilter): Environment =>
  Object.fromEntries(
    Object.entries(env).filter(([name, value]) => !isCredential(name, value) && !hide?.(name, value ?? '')),
  );
