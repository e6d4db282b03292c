import { APIS, adviceFor, type Endpoint, isLoopback, isVendorServer, shownUrl, urlOf } from './endpoint.ts';
import { ALIASES, DEFAULT_PROVIDER, type ModelName, parseModelName } from './names.ts';
import { listModels } from './probe.ts';
import type { Provider } from './types.ts';

/** A local server is often given a placeholder such as "x", and other variables may have that value by chance. */
const MIN_SECRET_LENGTH = 8;

/** A model, and the server that has it. */
export interface ModelAddress extends ModelName {
  endpoint: Endpoint;
  /**
   * Who receives the conversation, as `provider@host`, since one provider's name can be pointed at different companies.
   * It is undefined for Anthropic and for a remote gateway to it.
   */
  server: string | undefined;
  /** The server's address and the source of the credential, for the user. It contains no secret. */
  description: string;
  /** What the user must do before the model can be used. Undefined if nothing is missing. */
  advice: string | undefined;
  /** Loads the API's library, the first time that it is called. */
  connect(): Promise<Provider>;
}

/** The endpoints by name. It must have the default one. */
export class Providers {
  readonly #endpoints: ReadonlyMap<string, Endpoint>;
  readonly #connections = new Map<Endpoint, Promise<Provider>>();
  readonly #inUse = new Set<Endpoint>();

  constructor(endpoints: Iterable<readonly [string, Endpoint]>) {
    this.#endpoints = new Map(endpoints);
  }

  /** Finds a model by its name or alias. From then on, its provider's credentials count as in use. */
  locate(text: string): ModelAddress {
    const model = parseModelName(text, [...this.#endpoints.keys()]);
    const endpoint = this.#endpoints.get(model.provider);
    if (!endpoint) throw new Error(`There is no provider called ${model.provider}.`);
    this.#inUse.add(endpoint);
    const source = APIS[endpoint.api].cloudVariables ? endpoint.keySource : endpoint.credential?.source;
    return {
      ...model,
      endpoint,
      server: serverOf(model.provider, endpoint),
      description: `${shownUrl(endpoint)}, with ${source ?? 'no key'}`,
      advice: model.id ? adviceFor(endpoint) : `"${text}" names no model. Write it as ${model.provider}:ID.`,
      connect: () => {
        const provider = this.#connections.get(endpoint) ?? loadProvider(endpoint);
        this.#connections.set(endpoint, provider);
        return provider;
      },
    };
  }

  /** The variables that hold the keys in use, besides the default provider's. */
  get keyVariables(): string[] {
    return [...this.#endpoints].flatMap(([name, endpoint]) =>
      name !== DEFAULT_PROVIDER && this.#inUse.has(endpoint) && endpoint.credential ? [endpoint.credential.source] : [],
    );
  }

  /** Whether an environment variable holds a credential of a provider that is in use. */
  readonly isCredentialInUse = (name: string, value: string): boolean =>
    [...this.#inUse].some(
      ({ api, baseUrl, credential }) =>
        APIS[api].cloudVariables?.includes(name) ||
        name === credential?.source ||
        (credential && credential.value.length >= MIN_SECRET_LENGTH && value.includes(credential.value)) ||
        (value.trim() === baseUrl && /\/\/[^/]*@/.test(baseUrl)),
    );

  /** The names of the models that the configured servers offer. A server that does not answer adds none. */
  async listModels(): Promise<string[]> {
    const configured = [...this.#endpoints].filter(
      ([, endpoint]) => !adviceFor(endpoint) && (endpoint.baseUrl || endpoint.credential || this.#inUse.has(endpoint)),
    );
    // Of two providers with one address, the one in use is asked, or else the later one.
    configured.sort(([, a], [, b]) => Number(this.#inUse.has(a)) - Number(this.#inUse.has(b)));
    const byUrl = new Map(configured.map((entry) => [urlOf(entry[1]) ?? entry[0], entry]));
    const lists = [...byUrl.values()].reverse().map(async ([provider, endpoint]) => {
      const ids = await listModels(endpoint);
      if (provider !== DEFAULT_PROVIDER) return ids.map((id) => `${provider}:${id}`);
      return ids.length ? ids : [...ALIASES.values()];
    });
    return (await Promise.all(lists)).flat();
  }
}

function serverOf(provider: string, endpoint: Endpoint): string | undefined {
  const url = urlOf(endpoint) ?? '';
  const hostname = URL.canParse(url) ? new URL(url).hostname : '';
  if (isLoopback(hostname)) return `${provider}@localhost`;
  if (provider === DEFAULT_PROVIDER && (endpoint.credential || isVendorServer(endpoint))) return undefined;
  return hostname ? `${provider}@${hostname}` : provider;
}

async function loadProvider(endpoint: Endpoint): Promise<Provider> {
  const { api } = endpoint;
  if (api === 'anthropic' || api === 'bedrock' || api === 'vertex')
    return (await import('./anthropic/provider.ts')).connectAnthropic(endpoint);
  return (await import('./ai-sdk/provider.ts')).connectAiSdk(api, endpoint);
}
