import { APIS, shownUrl } from './endpoint.ts';
import type { ModelAddress } from './providers.ts';
import type { PricedModel, Spend } from './types.ts';

/** In dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

type Table = typeof import('@pydantic/genai-prices');

/** What the API charges for the cache, as a share of the input price. */
const CACHE_RATES = { read: 0.1, write: 1.25 };

/** What to look a model's price up by. A local server answers to any name, so its models have no published price. */
export function pricedModel({ name: model, id, endpoint }: ModelAddress, isLocal: boolean): PricedModel {
  const { api, credential, baseUrl } = endpoint;
  const { vendor, cloudVariables } = APIS[api];
  // A gateway to Claude may add the key itself.
  const mayBeBilled = api === 'anthropic' || credential || cloudVariables || baseUrl?.includes('@');
  if (isLocal || !mayBeBilled) return { model, listing: null };
  if (vendor === 'anthropic' && model === id) return { model };
  return { model, listing: vendor ? { id, providerId: vendor } : { id, providerApiUrl: shownUrl(endpoint) } };
}

/** Prices and context windows by model. Given prices override a published table, which is large and loaded on demand. */
export class Catalog {
  readonly #prices: ReadonlyMap<string, Price>;
  #table: Table | undefined;

  constructor(prices: ReadonlyMap<string, Price> = new Map()) {
    this.#prices = prices;
  }

  async load(): Promise<void> {
    this.#table ??= await import('@pydantic/genai-prices');
  }

  /** In dollars. Undefined if the price is unknown. */
  costOf(spend: Spend): number | undefined {
    const { model, tokens, isUncounted } = spend;
    if (isUncounted) return undefined;
    const { input_tokens: input, output_tokens: output } = tokens;
    const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = tokens;
    const price = this.#prices.get(model);
    if (!price) {
      const usage = {
        input_tokens: input + read + written,
        output_tokens: output,
        cache_read_tokens: read,
        cache_write_tokens: written,
      };
      return this.#lookUp(spend, usage)?.total_price;
    }
    const { cacheRead = price.input * CACHE_RATES.read, cacheWrite = price.input * CACHE_RATES.write } = price;
    return (input * price.input + output * price.output + read * cacheRead + written * cacheWrite) / 1e6;
  }

  hasPrice(priced: PricedModel): boolean {
    return this.#prices.has(priced.model) || this.#lookUp(priced) !== undefined;
  }

  windowOf(priced: PricedModel): number | undefined {
    return this.#lookUp(priced)?.model.context_window;
  }

  #lookUp(
    { model, listing = { id: model, providerId: 'anthropic' } }: PricedModel,
    usage: Record<string, number> = {},
  ): NonNullable<ReturnType<Table['calcPrice']>> | undefined {
    if (!listing) return undefined;
    const { id, ...seller } = listing;
    const found = this.#table?.calcPrice(usage, id, seller);
    // The table matches by prefix, so it would take a new claude-sonnet-5-6 for the older claude-sonnet-5.
    const isSuccessor = found && /^-\d{1,2}([-@]|$)/.test(id.split(found.model.id)[1] ?? '');
    return isSuccessor ? undefined : (found ?? undefined);
  }
}
