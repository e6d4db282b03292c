import type { BaseAnthropic } from '@anthropic-ai/sdk';

const PROBE_TIMEOUT_MS = 3000;

interface Description {
  max_input_tokens?: number;
  default_generation_settings?: { n_ctx?: number };
}

/** The context window that the server reports. llama.cpp has no per-model endpoint, and reports it at /props. */
export async function fetchWindow(client: BaseAnthropic, model: string): Promise<number | undefined> {
  for (const path of [`/v1/models/${encodeURIComponent(model)}`, '/props']) {
    const description = await client
      .get<Description | undefined>(path, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) })
      .catch(() => undefined);
    const window = description?.max_input_tokens ?? description?.default_generation_settings?.n_ctx;
    if (typeof window === 'number' && window > 0) return window;
  }
  return undefined;
}
