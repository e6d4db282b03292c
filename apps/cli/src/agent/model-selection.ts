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
import type { ModelContext } from './conversation/model-context.ts';
import { UserError } from './errors.ts';

export interface ModelOptions extends ModelSettings {
  providers: Providers;
  /** A name or an alias. It takes precedence over the model of a resumed conversation. */
  model?: string;
  /** Used without `model`. It takes precedence only over a model of Anthropic's or of its own server. */
  defaultModel?: string;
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
  /** Why the resumed conversation cannot go on until the user chooses a model. */
  #resumeProblem: string | undefined;

  constructor(options: ModelOptions) {
    const { providers, model, defaultModel, prices, effort, contextWindow, maxOutputTokens, stallTimeoutMs } = options;
    this.catalog = new Catalog(prices);
    this.settings = { effort, contextWindow, maxOutputTokens, stallTimeoutMs };
    this.#options = options;
    this.#current = providers.locate(model ?? defaultModel ?? DEFAULT_MODEL);
    this.#isChosen = model !== undefined;
  }

  get id(): string {
    return this.#current.name;
  }

  get connectionAdvice(): string | undefined {
    return this.#resumeProblem ?? this.#current.advice;
  }

  /** Throws if its provider is not connected. */
  get model(): Model {
    if (this.#resumeProblem) throw new UserError(this.#resumeProblem);
    return this.#models.get(this.id) ?? this.resolve(this.id);
  }

  /** Throws if a model has turned out to have no price, as a local one does once it has answered. */
  get isOverBudget(): boolean {
    const { maxBudgetUsd } = this.#options;
    if (maxBudgetUsd === undefined) return false;
    const cost = this.meter.cost(this.catalog);
    if (cost === undefined) throw this.model.hasPrice() ? uncounted() : unknownPrice(this.id);
    return cost >= maxBudgetUsd;
  }

  /** The model with this name or alias. Throws if its provider is not connected. */
  resolve(name: string, effort?: ModelSettings['effort']): Model {
    const address = this.#options.providers.locate(name);
    if (address.advice) throw new UserError(address.advice);
    if (effort) return createModel(address, this.catalog, { ...this.settings, effort });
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
    this.#resumeProblem = undefined;
  }

  /** Uses a resumed conversation's model, unless the user has chosen one. It never goes to another server unasked. */
  inherit({ lastModel, lastRecipient }: Pick<ModelContext, 'lastModel' | 'lastRecipient'>): void {
    const { providers, defaultModel } = this.#options;
    const name = lastRecipient?.model ?? lastModel;
    this.#resumeProblem = undefined;
    if (!name || this.#isChosen) return;
    for (const candidate of defaultModel ? [defaultModel, name] : [name]) {
      const address = providers.locate(candidate);
      if (lastRecipient && address.server !== lastRecipient.server) continue;
      this.#current = address;
      return;
    }
    this.#resumeProblem = `This conversation was with ${name} (${lastRecipient?.server}), and that server is not configured now. Give its address again, or name a model with --model or /model to send the conversation there.`;
  }

  /** Throws if there is a budget and the price of this model, or else of the current one, is unknown. */
  async checkPrice(model?: Model): Promise<void> {
    if (this.#options.maxBudgetUsd === undefined || (!model && this.connectionAdvice)) return;
    await this.catalog.load();
    const checked = model ?? this.model;
    if (!checked.hasPrice()) throw unknownPrice(checked.id);
  }
}

const uncounted = (): UserError =>
  new UserError(
    '--max-budget-usd cannot be kept: the server does not report the tokens used. Use --max-turns instead.',
  );

const unknownPrice = (name: string): UserError =>
  new UserError(
    `--max-budget-usd cannot be kept: the price of ${name} is unknown. Give it under "prices" in the settings.`,
  );
