import type { Catalog } from './catalog.ts';
import type { ReportedUsage, TokenCounts } from './messages.ts';
import type { Spend } from './types.ts';

export const tokenCounts = (usage: ReportedUsage = {}): TokenCounts => ({
  input_tokens: usage.input_tokens ?? 0,
  output_tokens: usage.output_tokens ?? 0,
  cache_creation_input_tokens: usage.cache_creation_input_tokens ?? 0,
  cache_read_input_tokens: usage.cache_read_input_tokens ?? 0,
});

export const totalTokens = (counts: TokenCounts): number => Object.values(counts).reduce((sum, count) => sum + count);

/** Adds up tokens and cost. Each request is priced on its own, since a price can depend on a request's size. */
export class UsageMeter {
  readonly tokens: TokenCounts = tokenCounts();
  readonly #unpriced: Spend[] = [];
  #dollars = 0;

  add(spend: Spend): void {
    for (const kind of Object.keys(this.tokens) as (keyof TokenCounts)[]) this.tokens[kind] += spend.tokens[kind];
    this.#unpriced.push(spend);
  }

  /** Undefined while the price of any request is unknown. */
  cost(catalog: Catalog): number | undefined {
    for (let spend = this.#unpriced.at(-1); spend; spend = this.#unpriced.at(-1)) {
      const dollars = catalog.costOf(spend);
      if (dollars === undefined) return undefined;
      this.#dollars += dollars;
      this.#unpriced.pop();
    }
    return this.#dollars;
  }
}
