// What differs between the APIs that are reached through the AI SDK.
import type { LanguageModelV4, SharedV4ProviderOptions } from '@ai-sdk/provider';
import type { ReasoningFieldRule } from '../errors.ts';
import type { ProviderRequest } from '../types.ts';

export type AiSdkApi = 'openai' | 'openai-compatible' | 'ollama' | 'google';

interface Connection {
  baseURL: string;
  apiKey: string | undefined;
  fetch: typeof fetch;
}

export interface Dialect {
  createModel(request: ProviderRequest, connection: Connection): LanguageModelV4;
  optionsFor(request: ProviderRequest): SharedV4ProviderOptions | undefined;
  /** If false, a result's images are sent in a user message after it. */
  hasImagesInResults: boolean;
  /** Matches the event that ends a stream, if the API has one. */
  lastEvent?: RegExp;
}

/** Given no key, a provider package would read one from the environment. */
const NO_KEY = 'none';

export async function loadDialect(api: AiSdkApi): Promise<Dialect> {
  if (api === 'openai') {
    const { createOpenAI } = await import('@ai-sdk/openai');
    return {
      createModel: ({ model }, { apiKey = NO_KEY, ...rest }) => createOpenAI({ apiKey, ...rest }).responses(model),
      optionsFor: ({ useThinking }) => ({ openai: { store: false, reasoningSummary: useThinking ? 'auto' : null } }),
      hasImagesInResults: true,
      lastEvent: /"type":\s*"response\.(completed|incomplete|failed)"/,
    };
  }
  if (api === 'google') {
    const { createGoogle } = await import('@ai-sdk/google');
    return {
      createModel: ({ model }, { apiKey = NO_KEY, ...rest }) => createGoogle({ apiKey, ...rest }).languageModel(model),
      optionsFor: ({ useThinking }) =>
        useThinking ? { google: { thinkingConfig: { includeThoughts: true } } } : undefined,
      hasImagesInResults: true,
    };
  }
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return {
    createModel: ({ model, reasoningField }, connection) =>
      createOpenAICompatible({
        // Gemini behind a compatible API signs its calls, and the package reads the signatures back under this name.
        name: 'google',
        includeUsage: true,
        transformRequestBody:
          reasoningField && ((body) => ({ ...body, messages: applyRule(reasoningField, body.messages) })),
        ...connection,
      }).chatModel(model),
    optionsFor: () => undefined,
    hasImagesInResults: false,
    lastEvent: /^data: ?\[DONE\]/m,
  };
}

/** A reply from another provider has no reasoning. It gets a space, since some servers take an empty text for none. */
const applyRule = (rule: ReasoningFieldRule, messages: Record<string, unknown>[]): Record<string, unknown>[] =>
  messages.map(({ reasoning_content = ' ', ...message }) =>
    rule === 'required' && message.role === 'assistant' ? { ...message, reasoning_content } : message,
  );
