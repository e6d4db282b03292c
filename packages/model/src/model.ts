import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Catalog, pricedModel } from './catalog.ts';
import { isVendorServer, shownUrl } from './endpoint.ts';
import { ModelError } from './errors.ts';
import { ModelLimits, type ModelSettings } from './limits.ts';
import type { ReportedUsage } from './messages.ts';
import { tokenCounts } from './meter.ts';
import { describeServer, type ServerFacts } from './probe.ts';
import type { ModelAddress } from './providers.ts';
import { isThinking, markOrigin, messagesFor, originOf } from './reasoning.ts';
import { retryDelay } from './retry.ts';
import { StallTimer } from './stall.ts';
import type { Delta, Model, ModelEvent, ModelRequest, PricedModel, Reply, RequestControls } from './types.ts';

const ASSUMED_WINDOW = 200_000;
/** In less than this, the instructions, the tools and a few files leave no room for work. */
const MIN_USEFUL_WINDOW = 32_000;

/** A gateway may answer with its own name for Claude, or with a Bedrock profile. */
const CLAUDE_NAME = /claude|anthropic|sonnet|opus|haiku|^arn:/i;

const CHECK_REQUEST: ModelRequest = {
  system: 'Answer with one word.',
  tools: [],
  messages: [{ role: 'user', content: [{ type: 'text', text: 'Say OK.' }] }],
  // The Responses API accepts no lower limit.
  oneOff: { maxTokens: 16 },
};

/**
 * Wraps a model's provider with retries, a stall timeout and spend records. The model's limits are learned from the
 * server's answers. The settings are read for each request.
 */
export const createModel = (address: ModelAddress, catalog: Catalog, settings: ModelSettings = {}): Model =>
  new RetryingModel(address, catalog, settings);

class RetryingModel implements Model {
  readonly id: string;
  readonly server: string | undefined;
  readonly #address: ModelAddress;
  readonly #catalog: Catalog;
  readonly #settings: ModelSettings;
  readonly #limits: ModelLimits;
  #lookup: Promise<void> | undefined;
  #facts: ServerFacts = {};
  /** The server answered a request for Claude with another model. */
  #isSubstituted = false;
  #warnings: string[] = [];

  constructor(address: ModelAddress, catalog: Catalog, settings: ModelSettings) {
    this.id = address.name;
    this.server = address.server;
    this.#address = address;
    this.#catalog = catalog;
    this.#settings = settings;
    this.#limits = new ModelLimits(settings);
  }

  get window(): number {
    const known = Math.min(this.#settings.contextWindow ?? Infinity, this.#limits.window ?? Infinity);
    return Number.isFinite(known) ? known : (this.#catalog.windowOf(this.#priced) ?? ASSUMED_WINDOW);
  }

  async windowFor(usedTokens: number): Promise<number> {
    // A resumed conversation can be large before any request has been made, and a local window can be small.
    const isLarge = usedTokens > ASSUMED_WINDOW / 2;
    const mayNotFit = usedTokens > MIN_USEFUL_WINDOW / 4 && !isVendorServer(this.#address.endpoint);
    await (isLarge || mayNotFit ? this.#lookUpServer() : this.#lookup);
    if (isLarge && !this.#limits.window) await this.#catalog.load();
    return this.window;
  }

  async preload(): Promise<void> {
    await this.#address.connect().catch(() => {});
  }

  hasPrice(): boolean {
    return this.#catalog.hasPrice(this.#priced);
  }

  async *stream(request: ModelRequest, controls: RequestControls): AsyncGenerator<ModelEvent, Reply> {
    for (let attempt = 1; ; attempt++) {
      yield { type: 'request' };
      const sent = this.#limits.optionsFor(request, this.window);
      try {
        const reply = yield* this.#attempt(request, controls);
        const { stop_reason, content } = reply.message;
        if (!request.oneOff && stop_reason === 'max_tokens' && content.every(isThinking))
          this.#limits.needsRoomToThink = true;
        for (const text of this.#warnings.splice(0)) yield { type: 'notice', text };
        return reply;
      } catch (error) {
        controls.signal.throwIfAborted();
        if (!(error instanceof ModelError)) throw error;
        const { diagnosis, message } = error;
        this.#limits.learn(diagnosis, sent);
        const next = this.#limits.optionsFor(request, this.window);
        const mayHelp = diagnosis.kind === 'overflow' ? diagnosis.countsOutput : diagnosis.kind !== 'transient';
        if (sent.effort && !next.effort) yield { type: 'notice', text: `${message} Continuing without the effort.` };
        if (mayHelp && !isDeepStrictEqual(sent, next)) continue;
        const delayMs = retryDelay(attempt, error);
        yield { type: 'retry', attempt, delayMs, reason: message };
        await sleep(delayMs, undefined, { signal: controls.signal });
      }
    }
  }

  async check(signal: AbortSignal): Promise<string[]> {
    for await (const _ of this.#attempt(CHECK_REQUEST, { signal, onSpend() {} }));
    return this.#warnings.splice(0);
  }

  async *#attempt(request: ModelRequest, { signal, onSpend }: RequestControls): AsyncGenerator<Delta, Reply> {
    const { id, endpoint, advice, connect } = this.#address;
    if (advice) throw new ModelError(advice, { kind: 'fatal' });
    const options = this.#limits.optionsFor(request, this.window);
    const provider = await connect();
    // Ollama reports a window only for a loaded model, and this request loads it.
    if (this.#facts.software === 'ollama' && !this.#facts.window) this.#lookup = undefined;
    const origin = originOf(this.#address);
    const stall = new StallTimer({
      timeoutMs: this.#settings.stallTimeoutMs,
      buffersCalls: () => this.#lookUpServer().then(() => this.#isOllama),
    });
    let usage: ReportedUsage | undefined;
    const deltas: AsyncIterator<Delta, Reply> = provider.stream(
      {
        ...options,
        model: id,
        system: request.system,
        tools: request.tools,
        messages: messagesFor(origin, request.messages),
      },
      {
        signal: AbortSignal.any([signal, stall.signal]),
        onActivity: () => {
          stall.reset();
          this.#lookUpServer();
        },
        onUsage: (reported, model) => {
          usage = reported;
          if (model && id.includes('claude') && !CLAUDE_NAME.test(model)) this.#isSubstituted = true;
        },
      },
    );
    try {
      for (let step = await deltas.next(); ; step = await deltas.next()) {
        if (step.done) {
          markOrigin(step.value.message.content, origin);
          // What the server is decides the price, and whether to warn of its window.
          if (!isVendorServer(endpoint)) await this.#lookup;
          if (!usage) onSpend({ ...this.#priced, tokens: tokenCounts(), isUncounted: true });
          return step.value;
        }
        stall.isPaused = true;
        yield step.value;
        stall.isPaused = false;
        stall.reset();
      }
    } catch (error) {
      throw stall.signal.aborted ? new ModelError(`${shownUrl(endpoint)} stalled.`, { kind: 'transient' }) : error;
    } finally {
      stall.stop();
      await deltas.return?.();
      if (usage) onSpend({ ...this.#priced, tokens: tokenCounts(usage) });
    }
  }

  get #isOllama(): boolean {
    return this.#address.endpoint.api === 'ollama' || this.#facts.software === 'ollama';
  }

  get #priced(): PricedModel {
    return pricedModel(this.#address, this.#isOllama || this.#facts.software !== undefined || this.#isSubstituted);
  }

  #lookUpServer(): Promise<void> {
    this.#lookup ??= describeServer(this.#address.endpoint, this.#address.id).then((facts) => {
      this.#facts = facts;
      const { software, window } = facts;
      // Ollama drops messages without an error, so its real window counts even if the user has set another.
      if (software === 'ollama' || !this.#settings.contextWindow) this.#limits.window ??= window;
      if (software === 'ollama' && window && window < MIN_USEFUL_WINDOW)
        this.#warnings.push(smallWindowWarning(this.id, window));
    });
    return this.#lookup;
  }
}

const smallWindowWarning = (model: string, window: number): string =>
  `Ollama runs ${model} with a context window of ${window.toLocaleString('en')} tokens. That is too small to work in, and Ollama drops the oldest messages without an error. Restart it with OLLAMA_CONTEXT_LENGTH=64000 ollama serve, or raise the context length in its app's settings.`;
