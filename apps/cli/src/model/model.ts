import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageCreateParamsStreaming, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import type { Settings } from '../setup/settings/settings.ts';
import { Assembler } from './assemble.ts';
import { CACHE_MARK, markForCaching } from './cache.ts';
import type { Catalog } from './catalog.ts';
import type { Connection } from './connection.ts';
import { type Diagnosis, diagnose, endedEarly, ModelError } from './failure.ts';
import { tokenCounts } from './meter.ts';
import type { Model, ModelEvent, ModelRequest, Reply, RequestControls } from './types.ts';
import { askServerForWindow } from './window.ts';

const ASSUMED_WINDOW = 200_000;
const MAX_OUTPUT_TOKENS = 32_000;
const RETRIES: Partial<Record<Diagnosis['kind'], number>> = { transient: 8, unreachable: 3 };
const BACK_OFF_MS = { first: 500, longest: 30_000 };
const LONGEST_RETRY_AFTER_MS = 10 * 60_000;

/** One model behind the Messages API. It learns the model's limits from what the server says and refuses. */
export class ApiModel implements Model {
  readonly id: string;
  readonly #connection: Connection;
  readonly #settings: Settings;
  readonly #catalog: Catalog;
  #thinks: boolean;
  #maxTokens: number;
  #probe: Promise<void> | undefined;
  #reportedWindow: number | undefined;

  constructor(id: string, connection: Connection, settings: Settings, catalog: Catalog) {
    this.id = id;
    this.#connection = connection;
    this.#settings = settings;
    this.#catalog = catalog;
    this.#thinks = id.includes('claude');
    this.#maxTokens = settings.value('maxOutputTokens') ?? MAX_OUTPUT_TOKENS;
  }

  get window(): number {
    const known = Math.min(this.#settings.value('contextWindow') ?? Infinity, this.#reportedWindow ?? Infinity);
    return Number.isFinite(known) ? known : (this.#catalog.windowOf(this.id) ?? ASSUMED_WINDOW);
  }

  async windowFor(usedTokens: number): Promise<number> {
    // A resumed conversation can be large before any request has been made.
    const isLarge = usedTokens > ASSUMED_WINDOW / 2;
    if (isLarge) this.#probe ??= this.#askForWindow();
    await this.#probe;
    if (isLarge && !this.#reportedWindow) await this.#catalog.load();
    return this.window;
  }

  async *stream(request: ModelRequest, controls: RequestControls): AsyncGenerator<ModelEvent, Reply> {
    const { signal } = controls;
    for (let attempt = 1; ; attempt++) {
      try {
        return yield* this.#attempt(request, controls);
      } catch (thrown) {
        signal.throwIfAborted();
        const error = diagnose(thrown, this.#connection, this.id);
        if (this.#adapt(error.diagnosis)) continue;
        const delayMs = delayBefore(attempt, error);
        yield { type: 'retry', attempt, delayMs, reason: error.message };
        await sleep(delayMs, undefined, { signal });
      }
    }
  }

  async *#attempt(request: ModelRequest, { signal, onSpend }: RequestControls): AsyncGenerator<ModelEvent, Reply> {
    const assembler = new Assembler();
    let unfinished: AsyncIterator<RawMessageStreamEvent> | undefined;
    yield { type: 'request' };
    try {
      // Not `messages.create`, which writes its warnings to the console, across the screen.
      const { data, response } = await this.#connection.client
        .post<AsyncIterable<RawMessageStreamEvent>>('/v1/messages', { body: this.#body(request), stream: true, signal })
        .withResponse();
      this.#probe ??= this.#askForWindow();
      const events = data[Symbol.asyncIterator]();
      unfinished = events;
      for (let step = await events.next(); !step.done; step = await events.next()) {
        if (step.value.type === 'message_stop') {
          // Reading on keeps the connection for the next request. A proxy may be slow to end it, so nothing waits.
          events.next().catch(() => {});
          unfinished = undefined;
          return assembler.finish();
        }
        const shown = assembler.add(step.value);
        if (shown) yield shown;
      }
      throw endedEarly(response, this.#connection);
    } finally {
      unfinished?.return?.().catch(() => {});
      if (assembler.message) onSpend({ model: this.id, tokens: tokenCounts(assembler.message.usage) });
    }
  }

  #body({ system, tools, messages, oneOff }: ModelRequest): MessageCreateParamsStreaming {
    const effort = this.#settings.value('effort');
    const common = { model: this.id, stream: true } as const;
    if (oneOff)
      return { ...common, max_tokens: Math.min(oneOff.maxTokens, this.#maxTokens), system, messages: [...messages] };
    return {
      ...common,
      max_tokens: Math.min(this.#maxTokens, this.#settings.value('maxOutputTokens') ?? Math.ceil(this.window / 5)),
      ...(this.#thinks && { thinking: { type: 'adaptive' } }),
      ...(effort && { output_config: { effort } }),
      tools,
      system: [{ type: 'text', text: system, ...CACHE_MARK }],
      messages: markForCaching(messages),
    };
  }

  async #askForWindow(): Promise<void> {
    if (this.#settings.value('contextWindow')) return;
    const window = await askServerForWindow(this.#connection.client, this.id);
    this.#reportedWindow ??= window;
  }

  /** Takes in what a refusal tells of the model. True if the same request may now succeed. */
  #adapt(diagnosis: Diagnosis): boolean {
    if (diagnosis.kind === 'overflow') this.#reportedWindow = diagnosis.window ?? this.#reportedWindow;
    if (diagnosis.kind === 'no-thinking' && this.#thinks) this.#thinks = false;
    else if (diagnosis.kind === 'output-limit' && diagnosis.maxTokens < this.#maxTokens)
      this.#maxTokens = diagnosis.maxTokens;
    else return false;
    return true;
  }
}

/** Throws if the request is not worth another try. */
function delayBefore(attempt: number, error: ModelError): number {
  const { diagnosis, message } = error;
  const retries = RETRIES[diagnosis.kind];
  if (!retries) throw error;
  if (attempt > retries) throw new ModelError(`${message} Gave up after ${attempt} tries.`, { kind: 'fatal' });
  const asked = diagnosis.kind === 'transient' ? diagnosis.retryAfterMs : undefined;
  if (asked !== undefined && asked > LONGEST_RETRY_AFTER_MS) {
    throw new ModelError(`${message} Try again in ${Math.ceil(asked / 60_000)} minutes.`, { kind: 'fatal' });
  }
  const backOff = Math.min(BACK_OFF_MS.first * 2 ** (attempt - 1), BACK_OFF_MS.longest);
  return Math.ceil(asked ?? backOff * (1 - Math.random() / 4));
}
