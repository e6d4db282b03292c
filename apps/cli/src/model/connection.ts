import { BaseAnthropic } from '@anthropic-ai/sdk';
import type { Settings } from '../setup/settings/settings.ts';

export const DEFAULT_MODEL = 'claude-sonnet-5-5';
const DEFAULT_URL = 'https://api.anthropic.com';
const STALL_TIMEOUT_MS = 120_000;
/** A local server may read a long prompt for minutes before it answers at all. */
const FIRST_BYTE_PATIENCE = 5;

export const CONNECTION_ADVICE = `No model is connected. Do one of these:
  - set ANTHROPIC_API_KEY (or ANTHROPIC_AUTH_TOKEN); with \`bun run cli\`, the checkout's .env works too
  - for Ollama: --base-url http://localhost:11434 --model NAME
  - for llama.cpp: --base-url http://localhost:8080`;

export interface Connection {
  /** The SDK without its hundred typed endpoints, which would all be built at each start. */
  client: BaseAnthropic;
  /** Without any password that it holds. */
  shownUrl: string;
  /** The variable that holds the credential. A local server needs none. */
  credential: 'ANTHROPIC_API_KEY' | 'ANTHROPIC_AUTH_TOKEN' | undefined;
}

/** Undefined if there is neither a credential nor a server's address. */
export function connect(settings: Settings): Connection | undefined {
  const [apiKey, authToken] = [process.env.ANTHROPIC_API_KEY?.trim(), process.env.ANTHROPIC_AUTH_TOKEN?.trim()];
  const credential = apiKey ? 'ANTHROPIC_API_KEY' : authToken ? 'ANTHROPIC_AUTH_TOKEN' : undefined;
  // The SDK adds /v1 itself, and local servers print their address with it.
  const baseURL = settings.value('baseUrl')?.replace(/(\/v1)?\/*$/, '') ?? DEFAULT_URL;
  if (!credential && baseURL === DEFAULT_URL) return undefined;

  const stallTimeout = settings.value('stallTimeoutMs') ?? STALL_TIMEOUT_MS;
  const client = new BaseAnthropic({
    ...(credential === 'ANTHROPIC_AUTH_TOKEN' ? { authToken } : { apiKey: apiKey || 'none' }),
    baseURL,
    maxRetries: 0,
    streamIdleTimeout: stallTimeout,
    timeout: stallTimeout * FIRST_BYTE_PATIENCE,
    logLevel: 'off',
    openTelemetry: false,
  });
  return { client, credential, shownUrl: baseURL.replace(/\/\/[^/]*@/, '//') };
}
