import {
  Catalog,
  createModel,
  DEFAULT_MODEL,
  type Model,
  type ModelAddress,
  type ModelSettings,
  type Price,
  type Providers,
  UsageMeter,
} from '@helve/model';
import { UserError } from './errors.ts';

export interface ModelOptions extends ModelSettings {
  providers: Providers;
  /** A name or an alias. It takes precedence over the model of a resumed conversation. */
  model?: string;
  prices?: ReadonlyMap<string, Price>;
  maxBudgetUsd?: number;
}

/** Which model an agent uses, and what the agent has spent in all its conversations. */
export class ModelSelection {
  readonly catalog: Catalog;
  readonly meter = new UsageMeter();
  /** Every model reads these for each request. */
  readonly settings: ModelSettings;
  readonly #options: ModelOptions;
  readonly #models = new Map<string, Model>();
  #current: ModelAddress;
  #isChosen: boolean;

  constructor(options: ModelOptions) {
    const { providers, model, prices, effort, contextWindow, maxOutputTokens, stallTimeoutMs } = options;
    this.catalog = new Catalog(prices);
    this.settings = { effort, contextWindow, maxOutputTokens, stallTimeoutMs };
    this.#options = options;
    this.#current = providers.locate(model ?? DEFAULT_MODEL);
    this.#isChosen = model !== undefined;
  }

  get id(): string {
    return this.#current.name;
  }

  get connectionAdvice(): string | undefined {
    return this.#current.advice;
  }

  /** Throws if its provider is not connected. */
  get model(): Model {
    return this.#models.get(this.id) ?? this.resolve(this.id);
  }

  /** Throws if a model has turned out to have no price, as a local one does once it has answered. */
  get isOverBudget(): boolean {
    const { maxBudgetUsd } = this.#options;
    if (maxBudgetUsd === undefined) return false;
    const cost = this.meter.cost(this.catalog);
    if (cost === undefined) throw unknownPrice(this.id);
    return cost >= maxBudgetUsd;
  }

  /** The model with this name or alias. Throws if its provider is not connected. */
  resolve(name: string): Model {
    const address = this.#options.providers.locate(name);
    if (address.advice) throw new UserError(address.advice);
    const model = this.#models.get(address.name) ?? createModel(address, this.catalog, this.settings);
    this.#models.set(address.name, model);
    return model;
  }

  /** A connected model is never given up for one that is not. */
  async choose(name: string): Promise<void> {
    const address = this.#options.providers.locate(name);
    if (!address.advice) await this.checkPrice(this.resolve(name));
    else if (!this.connectionAdvice) throw new UserError(`The model is still ${this.id}. ${address.advice}`);
    this.#current = address;
    this.#isChosen = true;
  }

  /** Uses a resumed conversation's model, unless the user has chosen one. */
  inherit(name: string | undefined): void {
    if (name && !this.#isChosen) this.#current = this.#options.providers.locate(name);
  }

  /** Throws if there is a budget and the price of this model, or else of the current one, is unknown. */
  async checkPrice(model?: Model): Promise<void> {
    if (this.#options.maxBudgetUsd === undefined || (!model && this.connectionAdvice)) return;
    await this.catalog.load();
    const checked = model ?? this.model;
    if (!checked.hasPrice()) throw unknownPrice(checked.id);
  }
}

const unknownPrice = (name: string): UserError =>
  new UserError(
    `--max-budget-usd cannot be kept: the price of ${name} is unknown. Give it under "prices" in the settings.`,
  );
