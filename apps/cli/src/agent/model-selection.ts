import {
  Catalog,
  createModel,
  DEFAULT_MODEL,
  type Model,
  type ModelSettings,
  type Price,
  type Provider,
  UsageMeter,
} from '@helve/model';
import { UserError } from './errors.ts';

export interface ModelOptions extends ModelSettings {
  /** Either the provider, or the text that tells the user how to connect one. */
  connection: { provider: Provider } | { advice: string };
  /** It takes precedence over the model of a resumed conversation. */
  model?: string;
  prices?: ReadonlyMap<string, Price>;
  maxBudgetUsd?: number;
}

/** Which model an agent uses, and what the agent has spent in all its conversations. */
export class ModelSelection {
  readonly catalog: Catalog;
  readonly meter = new UsageMeter();
  readonly #options: ModelOptions;
  #chosen: string | undefined;
  #inherited = DEFAULT_MODEL;
  #model: Model | undefined;

  constructor(options: ModelOptions) {
    this.catalog = new Catalog(options.prices);
    this.#options = options;
    this.#chosen = options.model;
  }

  get id(): string {
    return this.#chosen ?? this.#inherited;
  }

  get connectionAdvice(): string | undefined {
    const { connection } = this.#options;
    return 'advice' in connection ? connection.advice : undefined;
  }

  /** Throws if no provider is connected. */
  get model(): Model {
    const { connection } = this.#options;
    if ('advice' in connection) throw new UserError(connection.advice);
    if (this.#model?.id !== this.id) {
      this.#model = createModel({
        ...this.#options,
        id: this.id,
        provider: connection.provider,
        catalog: this.catalog,
      });
    }
    return this.#model;
  }

  get isOverBudget(): boolean {
    const { maxBudgetUsd } = this.#options;
    return maxBudgetUsd !== undefined && (this.meter.cost(this.catalog) ?? Infinity) >= maxBudgetUsd;
  }

  async choose(id: string): Promise<void> {
    await this.checkPrice(id);
    this.#chosen = id;
  }

  /** Uses a resumed conversation's model, unless the user has chosen one. */
  inherit(id: string | undefined): void {
    this.#inherited = id ?? this.#inherited;
  }

  /** Throws if there is a budget and the model's price is unknown. */
  async checkPrice(id: string = this.id): Promise<void> {
    if (this.#options.maxBudgetUsd === undefined) return;
    await this.catalog.load();
    if (this.catalog.hasPrice(id)) return;
    throw new UserError(
      `--max-budget-usd cannot be kept: the price of ${id} is unknown. Give it under "prices" in the settings.`,
    );
  }
}
