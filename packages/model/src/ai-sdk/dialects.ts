// What differs between the APIs that are reached through the AI SDK.
import type { LanguageModelV4, SharedV4ProviderOptions } from '@ai-sdk/provider';
import type { ProviderRequest } from '../types.ts';

export type AiSdkApi = 'openai' | 'openai-compatible' | 'ollama' | 'google';

interface Connection {
  baseURL: string;
  apiKey: string | undefined;
  fetch: typeof fetch;
}

export interface Dialect {
  createModel(id: string, connection: Connection): LanguageModelV4;
  optionsFor(request: ProviderRequest): SharedV4ProviderOptions | undefined;
  /** If false, a result's images are sent in a user message after it. */
  hasImagesInResults: boolean;
}

/** Given no key, a provider package would read one from the environment. */
const NO_KEY = 'none';

export async function loadDialect(api: AiSdkApi): Promise<Dialect> {
  if (api === 'openai') {
    const { createOpenAI } = await import('@ai-sdk/openai');
    return {
      createModel: (id, { apiKey = NO_KEY, ...rest }) => createOpenAI({ apiKey, ...rest }).responses(id),
      optionsFor: ({ useThinking }) => ({ openai: { store: false, reasoningSummary: useThinking ? 'auto' : null } }),
      hasImagesInResults: true,
    };
  }
  if (api === 'google') {
    const { createGoogle } = await import('@ai-sdk/google');
    return {
      createModel: (id, { apiKey = NO_KEY, ...rest }) => createGoogle({ apiKey, ...rest }).languageModel(id),
      optionsFor: ({ useThinking }) =>
        useThinking ? { google: { thinkingConfig: { includeThoughts: true } } } : undefined,
      hasImagesInResults: true,
    };
  }
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return {
    createModel: (id, connection) =>
      // Gemini behind a compatible API signs its calls, and the package reads the signatures back under this name.
      createOpenAICompatible({ name: 'google', includeUsage: true, ...connection }).chatModel(id),
    optionsFor: () => undefined,
    hasImagesInResults: false,
  };
}
