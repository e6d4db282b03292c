// Asks a server about its models. Nothing here rejects: a server need not have any of these pages.
import { isObject } from '@helve/system';
import { type Endpoint, isVendorServer, urlOf } from './endpoint.ts';
import { fetchFromServer, headersOf } from './http.ts';

const PROBE_TIMEOUT_MS = 3000;

export interface ServerFacts {
  /** Set if the server is one that runs models on the user's own machine. */
  software?: 'ollama' | 'llama.cpp' | 'vllm';
  window?: number;
}

type Page = Record<string, unknown>;

/** The fields that hold a model's window: Anthropic's, Gemini's, OpenRouter's and Ollama's, vLLM's, and Groq's. */
const WINDOW_FIELDS = ['max_input_tokens', 'inputTokenLimit', 'context_length', 'max_model_len', 'context_window'];

export async function describeServer(endpoint: Endpoint, id: string): Promise<ServerFacts> {
  const url = urlOf(endpoint);
  if (!url || endpoint.api === 'bedrock' || endpoint.api === 'vertex') return {};
  const root = isVendorServer(endpoint) ? undefined : url.replace(/\/v1$/, '');
  const [model, running, properties] = await Promise.all([
    describeModel(endpoint, id),
    root ? get(endpoint, `${root}/api/ps`) : undefined,
    root ? get(endpoint, `${root}/props`) : undefined,
  ]);
  const settings = properties?.default_generation_settings;
  if (isObject(settings)) return { software: 'llama.cpp', window: positive(settings.n_ctx) };
  if (!Array.isArray(running?.models))
    return { software: model?.owned_by === 'vllm' ? 'vllm' : undefined, window: windowOf(model) };
  // Only a loaded model is listed, with the window that it was given. The model's own maximum does not apply.
  const names = [id, `${id}:latest`].map((name) => name.toLowerCase());
  const loaded = entriesOf(running).find(({ name }) => names.includes(String(name).toLowerCase()));
  return { software: 'ollama', window: windowOf(loaded) };
}

export async function listModels(endpoint: Endpoint): Promise<string[]> {
  if (endpoint.api === 'bedrock' || endpoint.api === 'vertex') return [];
  const entries = entriesOf(await get(endpoint, modelsUrl(endpoint)));
  return entries.flatMap(({ id, name }) => {
    const found = id ?? name;
    return typeof found === 'string' ? [endpoint.api === 'google' ? found.replace(/^models\//, '') : found] : [];
  });
}

async function describeModel(endpoint: Endpoint, id: string): Promise<Page | undefined> {
  const hasModelPages = endpoint.api === 'anthropic' || endpoint.api === 'google';
  const page = hasModelPages ? await get(endpoint, `${modelsUrl(endpoint)}/${encodeURIComponent(id)}`) : undefined;
  if (page || isVendorServer(endpoint)) return page;
  return entriesOf(await get(endpoint, modelsUrl(endpoint))).find((entry) => entry.id === id);
}

const modelsUrl = (endpoint: Endpoint): string =>
  `${urlOf(endpoint)}${endpoint.api === 'anthropic' ? '/v1' : ''}/models`;

const positive = (value: unknown): number | undefined => (typeof value === 'number' && value > 0 ? value : undefined);

const windowOf = (model: Page = {}): number | undefined =>
  WINDOW_FIELDS.map((field) => positive(model[field])).find(Boolean);

const entriesOf = (page: Page = {}): Page[] => [page.data ?? page.models].flat().filter(isObject);

async function get(endpoint: Endpoint, url: string): Promise<Page | undefined> {
  try {
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    const response = await fetchFromServer(url, { headers: headersOf(endpoint), signal, redirect: 'error' });
    const text = await response.text();
    const page: unknown = response.ok ? JSON.parse(text) : undefined;
    return isObject(page) ? page : undefined;
  } catch {
    return undefined;
  }
}
