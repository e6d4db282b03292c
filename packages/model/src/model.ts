import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from './catalog.ts';
import { type Diagnosis, ModelError } from './errors.ts';
import { tokenCounts } from './meter.ts';
import { retryDelay } from './retry.ts';
import type {
  Effort,
  Model,
  ModelEvent,
  ModelRequest,
  Provider,
  ProviderRequest,
  Reply,
  RequestControls,
} from './types.ts';

const ASSUMED_WINDOW = 200_000;
const MAX_OUTPUT_TOKENS = 32_000;

export interface ModelSettings {
  effort?: Effort;
  contextWindow?: number;
  maxOutputTokens?: number;
}

interface ModelOptions extends ModelSettings {
  id: string;
  provider: Provider;
  catalog: Catalog;
}

/** Wraps a provider with retries and spend records. The model's limits are learned from the server's answers. */
export const createModel = (options: ModelOptions): Model => new RetryingModel(options);

class RetryingModel implements Model {
  readonly id: string;
  readonly #options: ModelOptions;
  #useThinking = true;
  #maxTokens: number;
  #windowLookup: Promise<void> | undefined;
  #reportedWindow: number | undefined;

  constructor(options: ModelOptions) {
    this.id = options.id;
    this.#options = options;
    this.#maxTokens = options.maxOutputTokens ?? MAX_OUTPUT_TOKENS;
  }

  get window(): number {
    const { contextWindow, catalog } = this.#options;
    const known = Math.min(contextWindow ?? Infinity, this.#reportedWindow ?? Infinity);
    return Number.isFinite(known) ? known : (catalog.windowOf(this.id) ?? ASSUMED_WINDOW);
  }

  async windowFor(usedTokens: number): Promise<number> {
    // A resumed conversation can be large before any request has been made.
    const isLarge = usedTokens > ASSUMED_WINDOW / 2;
    if (isLarge) this.#lookUpWindow();
    await this.#windowLookup;
    if (isLarge && !this.#reportedWindow) await this.#options.catalog.load();
    return this.window;
  }

  async *stream(request: ModelRequest, { signal, onSpend }: RequestControls): AsyncGenerator<ModelEvent, Reply> {
    for (let attempt = 1; ; attempt++) {
      yield { type: 'request' };
      try {
        return yield* this.#options.provider.stream(this.#providerRequest(request), {
          signal,
          onResponse: () => this.#lookUpWindow(),
          onUsage: (usage) => onSpend({ model: this.id, tokens: tokenCounts(usage) }),
        });
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof ModelError)) throw error;
        if (this.#adapt(error.diagnosis)) continue;
        const delayMs = retryDelay(attempt, error);
        yield { type: 'retry', attempt, delayMs, reason: error.message };
        await sleep(delayMs, undefined, { signal });
      }
    }
  }

  #providerRequest({ oneOff, ...request }: ModelRequest): ProviderRequest {
    const { effort, maxOutputTokens } = this.#options;
    const maxTokens = Math.min(this.#maxTokens, oneOff?.maxTokens ?? maxOutputTokens ?? Math.ceil(this.window / 5));
    const common = { ...request, model: this.id, maxTokens };
    return oneOff
      ? { ...common, useThinking: false, useCache: false }
      : { ...common, useThinking: this.#useThinking, useCache: true, effort };
  }

  #lookUpWindow(): void {
    if (this.#options.contextWindow) return;
    this.#windowLookup ??= this.#options.provider.fetchWindow(this.id).then((window) => {
      this.#reportedWindow ??= window;
    });
  }

  /** Records the limit that a rejection reveals. Returns true if the same request may now succeed. */
  #adapt(diagnosis: Diagnosis): boolean {
    if (diagnosis.kind === 'overflow') this.#reportedWindow = diagnosis.window ?? this.#reportedWindow;
    if (diagnosis.kind === 'no-thinking' && this.#useThinking) this.#useThinking = false;
    else if (diagnosis.kind === 'output-limit' && diagnosis.maxTokens < this.#maxTokens)
      this.#maxTokens = diagnosis.maxTokens;
    else return false;
    return true;
  }
}
