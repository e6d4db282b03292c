/** The APIs that a further endpoint can speak. */
export const CONFIGURABLE_APIS = ['anthropic', 'openai', 'openai-compatible', 'ollama', 'google'] as const;
/** Each API has a built-in provider of the same name. */
export const BUILT_IN_APIS = [...CONFIGURABLE_APIS, 'bedrock', 'vertex'] as const;
export type Api = (typeof BUILT_IN_APIS)[number];

export const DEFAULT_PROVIDER = 'anthropic';
export const DEFAULT_MODEL = 'claude-sonnet-5-5';

export const ALIASES: ReadonlyMap<string, string> = new Map([
  ['sonnet', DEFAULT_MODEL],
  ['opus', 'claude-opus-5-5'],
  ['haiku', 'claude-haiku-5-5'],
]);

export interface ModelName {
  provider: string;
  /** What the server calls the model. */
  id: string;
  /** The form that is shown and stored: an alias is expanded, and the default provider has no prefix. */
  name: string;
}

/** Reads `PROVIDER:ID`, an alias or a bare id. An id may hold a colon, as in `qwen3:8b`. */
export function parseModelName(text: string, providers: readonly string[] = BUILT_IN_APIS): ModelName {
  const prefix = providers.find((each) => text.toLowerCase().startsWith(`${each.toLowerCase()}:`));
  const [provider, rest] = prefix ? [prefix, text.slice(prefix.length + 1).trim()] : [DEFAULT_PROVIDER, text];
  if (provider !== DEFAULT_PROVIDER) return { provider, id: rest, name: `${provider}:${rest}` };
  const id = ALIASES.get(rest.toLowerCase()) ?? rest;
  // `anthropic:openai:x` keeps its prefix, since it would name another provider without it.
  return { provider, id, name: prefix && id.includes(':') ? `${provider}:${id}` : id };
}
