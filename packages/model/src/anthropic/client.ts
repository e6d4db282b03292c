import { BaseAnthropic } from '@anthropic-ai/sdk';
import { LONGEST_TIMER_MS } from '@helve/system';
import { type Endpoint, urlOf } from '../endpoint.ts';
import { fetchFromServer, headersOf } from '../http.ts';

/** Retries and stalls are handled once for all providers, so the SDK's own are turned off. */
const COMMON_OPTIONS = {
  fetch: fetchFromServer,
  maxRetries: 0,
  timeout: LONGEST_TIMER_MS,
  streamIdleTimeout: LONGEST_TIMER_MS,
  logLevel: 'off',
  openTelemetry: false,
} as const;

/** The clouds' clients rewrite a request to /v1/messages, and find their own credentials. */
export async function createClient(endpoint: Endpoint): Promise<BaseAnthropic> {
  const { api, credential, ignoresCustomHeaders } = endpoint;
  const options = { ...COMMON_OPTIONS, baseURL: urlOf(endpoint) };
  if (api === 'bedrock') {
    const { AnthropicBedrock } = await import('@anthropic-ai/bedrock-sdk');
    return new AnthropicBedrock({ ...options, apiKey: credential?.value });
  }
  if (api === 'vertex') return new (await import('@anthropic-ai/vertex-sdk')).AnthropicVertex(options);
  const ownHeaders = { ...headersOf(endpoint), 'content-type': 'application/json' };
  // The base class lacks the SDK's typed endpoints, which would all be built at every start.
  return new BaseAnthropic({
    ...options,
    ...(ignoresCustomHeaders && { fetch: (url, init) => fetchFromServer(url, { ...init, headers: ownHeaders }) }),
    // Null stops the SDK from reading a credential from the environment.
    apiKey: credential?.kind === 'authToken' ? null : (credential?.value ?? 'none'),
    authToken: credential?.kind === 'authToken' ? credential.value : null,
  });
}
