import { BaseAnthropic } from '@anthropic-ai/sdk';
import type { MessageCreateParamsStreaming, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import type { AttemptControls, Delta, Provider, ProviderRequest, Reply } from '../types.ts';
import { ReplyAssembler } from './assembler.ts';
import { CACHE_MARK, markForCaching } from './cache.ts';
import { diagnose, endedEarly, type ServerInfo } from './errors.ts';
import { fetchWindow } from './window.ts';

export const DEFAULT_MODEL = 'claude-sonnet-5-5';
const DEFAULT_URL = 'https://api.anthropic.com';
const STALL_TIMEOUT_MS = 120_000;
/** A local server may take minutes to read a long prompt, so the first byte gets this many stall timeouts. */
const FIRST_BYTE_FACTOR = 5;
const CHECK_TIMEOUT_MS = 5000;

export interface AnthropicOptions {
  baseUrl?: string;
  /** `source` names the variable or option that it came from, for error messages. */
  credential?: { kind: 'apiKey' | 'authToken'; value: string; source: string };
  stallTimeoutMs?: number;
}

/** A provider for the Messages API. Undefined if there is neither a credential nor another server's address. */
export function connectAnthropic(options: AnthropicOptions): Provider | undefined {
  // The SDK adds /v1 itself, and local servers print their address with it.
  const baseUrl = options.baseUrl?.replace(/(\/v1)?\/*$/, '') ?? DEFAULT_URL;
  return options.credential || baseUrl !== DEFAULT_URL ? new AnthropicProvider(baseUrl, options) : undefined;
}

class AnthropicProvider implements Provider {
  readonly description: string;
  /** The base class lacks the SDK's typed endpoints, which would all be built at every start. */
  readonly #client: BaseAnthropic;
  readonly #server: ServerInfo;

  constructor(baseURL: string, { credential, stallTimeoutMs = STALL_TIMEOUT_MS }: AnthropicOptions) {
    this.#server = { shownUrl: baseURL.replace(/\/\/[^/]*@/, '//'), credential: credential?.source };
    this.description = `${this.#server.shownUrl}, with ${credential?.source ?? 'no key'}`;
    this.#client = new BaseAnthropic({
      // Null stops the SDK from reading a credential from the environment.
      apiKey: credential?.kind === 'authToken' ? null : (credential?.value ?? 'none'),
      authToken: credential?.kind === 'authToken' ? credential.value : null,
      baseURL,
      maxRetries: 0,
      streamIdleTimeout: stallTimeoutMs,
      timeout: stallTimeoutMs * FIRST_BYTE_FACTOR,
      logLevel: 'off',
      openTelemetry: false,
    });
  }

  async *stream(request: ProviderRequest, controls: AttemptControls): AsyncGenerator<Delta, Reply> {
    const { signal, onResponse, onUsage } = controls;
    const assembler = new ReplyAssembler();
    let unfinished: AsyncIterator<RawMessageStreamEvent> | undefined;
    try {
      // `messages.create` is avoided because it writes warnings to the console, which would corrupt the screen.
      const { data, response } = await this.#client
        .post<AsyncIterable<RawMessageStreamEvent>>('/v1/messages', { body: bodyOf(request), stream: true, signal })
        .withResponse();
      onResponse();
      const events = data[Symbol.asyncIterator]();
      unfinished = events;
      for (let step = await events.next(); !step.done; step = await events.next()) {
        if (step.value.type === 'message_stop') {
          // Reading to the end lets the connection be reused. It is not awaited, because a proxy may end it late.
          events.next().catch(() => {});
          unfinished = undefined;
          return assembler.finish();
        }
        const delta = assembler.add(step.value);
        if (delta) yield delta;
      }
      throw endedEarly(response, this.#server);
    } catch (error) {
      throw diagnose(error, this.#server, request.model);
    } finally {
      unfinished?.return?.().catch(() => {});
      if (assembler.message) onUsage(assembler.message.usage);
    }
  }

  fetchWindow(model: string): Promise<number | undefined> {
    return fetchWindow(this.#client, model);
  }

  async check(model: string): Promise<void> {
    try {
      await this.#client.get('/v1/models', { timeout: CHECK_TIMEOUT_MS });
    } catch (error) {
      // A server may offer messages but no list of models.
      const hasNoList = error instanceof Error && 'status' in error && error.status === 404;
      if (!hasNoList) throw diagnose(error, this.#server, model);
    }
  }
}

function bodyOf(request: ProviderRequest): MessageCreateParamsStreaming {
  const { model, system, tools, messages, maxTokens, useThinking, useCache, effort } = request;
  return {
    model,
    stream: true,
    max_tokens: maxTokens,
    ...(useThinking && model.includes('claude') && { thinking: { type: 'adaptive' } }),
    ...(effort && { output_config: { effort } }),
    ...(tools.length > 0 && { tools }),
    system: useCache ? [{ type: 'text', text: system, ...CACHE_MARK }] : system,
    messages: useCache ? markForCaching(messages) : [...messages],
  };
}
