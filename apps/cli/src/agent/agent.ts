import type { MessageParam } from '@anthropic-ai/sdk/resources/messages';
import type { Restoration } from '@helve/checkpoint';
import { type ToolResult, textOf } from '@helve/core';
import type { Runtime } from '@helve/runtime';
import { Catalog } from '../model/catalog.ts';
import { CONNECTION_ADVICE, type Connection, connect, DEFAULT_MODEL } from '../model/connection.ts';
import { Meter } from '../model/meter.ts';
import { ApiModel } from '../model/model.ts';
import type { Model, Prefix } from '../model/types.ts';
import type { Workbench } from '../setup/workbench.ts';
import { runCalls } from './calls.ts';
import { compact } from './compaction/compact.ts';
import { noteBlock, textBlock } from './conversation/blocks.ts';
import type { Conversation } from './conversation/conversation.ts';
import type { ConversationStore } from './conversation/store.ts';
import { Failure } from './errors.ts';
import type { AgentEvent, TurnEnding } from './events.ts';
import { runLoop, withEnding } from './loop.ts';
import { Notes } from './notes.ts';
import { describeTools, offersAll } from './prefix.ts';
import { buildSystemPrompt } from './system-prompt.ts';
import { turnLabel } from './turn-label.ts';
import type { Agent, AgentStatus, ConversationSummary, TurnControls } from './types.ts';
import type { Work } from './work.ts';

interface AgentOptions {
  workbench: Workbench;
  store: ConversationStore;
  conversation: Conversation;
  appendSystemPrompt?: string;
  maxTurns?: number;
  maxBudgetUsd?: number;
}

/** Joins a model, a conversation and a workbench, and hands each turn to the loop. */
export class LocalAgent implements Agent {
  readonly runtime: Runtime;
  readonly catalog: Catalog;
  /** What this process has spent, in all its conversations. */
  readonly meter = new Meter();
  readonly #options: AgentOptions;
  readonly #workbench: Workbench;
  readonly #connection: Connection | undefined;
  #conversation: Conversation;
  #notes = new Notes();
  /** By a setting, a flag or /model. It wins over a resumed conversation's own. */
  #chosenModel: string | undefined;
  #modelId: string;
  #model: Model | undefined;

  constructor(options: AgentOptions) {
    const { runtime, settings } = options.workbench;
    this.runtime = runtime;
    this.catalog = new Catalog(settings.map('prices'));
    this.#options = options;
    this.#workbench = options.workbench;
    this.#connection = connect(settings);
    this.#conversation = options.conversation;
    this.#chosenModel = settings.value('model');
    this.#modelId = this.#chosenModel ?? options.conversation.context.lastModel ?? DEFAULT_MODEL;
  }

  status(): AgentStatus {
    const { id, context } = this.#conversation;
    return {
      conversationId: id,
      model: this.#modelId,
      mode: this.runtime.mode,
      connectionAdvice: this.#connection ? undefined : CONNECTION_ADVICE,
      context: { used: context.tokens, window: this.#connection ? this.#currentModel().window : 0 },
      usage: { ...context.meter.tokens },
      costUsd: context.meter.cost(this.catalog),
    };
  }

  send(prompt: string, controls: TurnControls): AsyncGenerator<AgentEvent> {
    return withEnding(this.#send(prompt, controls), controls.signal);
  }

  runTool(name: string, input: unknown, controls: TurnControls): AsyncGenerator<AgentEvent> {
    return withEnding(this.#runTool(name, input, controls), controls.signal);
  }

  compact(focus: string, controls: TurnControls): AsyncGenerator<AgentEvent> {
    return withEnding(this.#compact(focus, controls), controls.signal);
  }

  /** Throws if there is a budget and the model's price is unknown. */
  requirePrice(model: string = this.#modelId): void {
    if (this.#options.maxBudgetUsd !== undefined && !this.catalog.hasPrice(model)) {
      throw new Failure(
        `--max-budget-usd cannot be kept: the price of ${model} is unknown. Give it under "prices" in the settings.`,
      );
    }
  }

  setModel(model: string): void {
    this.requirePrice(model);
    this.#chosenModel = model;
    this.#modelId = model;
  }

  clear(): void {
    this.#switchTo(this.#options.store.create());
  }

  conversations(): ConversationSummary[] {
    return this.#options.store.list();
  }

  resume(id: string): void {
    if (!this.#conversation.id.startsWith(id)) this.#switchTo(this.#options.store.open(id));
  }

  history(): readonly MessageParam[] {
    return this.#conversation.context.messages;
  }

  undo(options?: { force?: boolean }): Promise<Restoration> {
    return this.#workbench.checkpoints.undo(options);
  }

  redo(options?: { force?: boolean }): Promise<Restoration> {
    return this.#workbench.checkpoints.redo(options);
  }

  diff(): Promise<string> {
    return this.#workbench.checkpoints.diff({ conversation: this.#conversation.id });
  }

  mcpReport(): string[] {
    return this.#workbench.mcpReport();
  }

  onNotice(listener: (text: string) => void): void {
    this.#workbench.notices.listen(listener);
  }

  async close(): Promise<void> {
    await this.#workbench.close();
    this.#conversation.close();
  }

  async *#send(prompt: string, controls: TurnControls): AsyncGenerator<AgentEvent, TurnEnding> {
    if (!prompt.trim()) throw new Failure('The request is empty.');
    const work = this.#work(controls);
    const { conversation } = work;
    const at = Date.now();
    const notes = await this.#notes.take({
      context: conversation.context,
      checkpoints: this.#workbench.checkpoints,
      runtime: this.runtime,
      appended: this.#options.appendSystemPrompt,
    });
    conversation.add({ type: 'prompt', content: [...notes.map(noteBlock), textBlock(prompt)], at });
    try {
      await this.#workbench.toolsReady(controls.signal);
      this.#settlePrefix();
      this.#beginTurn(prompt);
      return yield* runLoop(work);
    } catch (error) {
      // Wherever the interrupt lands, the next prompt must not read as an addition to this one.
      if (controls.signal.aborted) conversation.add({ type: 'note', text: 'The user interrupted this turn.' });
      throw error;
    }
  }

  async *#runTool(name: string, input: unknown, controls: TurnControls): AsyncGenerator<AgentEvent, TurnEnding> {
    if (!this.runtime.tools.some((tool) => tool.name === name)) await this.#workbench.toolsReady(controls.signal);
    const call = `${name} ${JSON.stringify(input)}`;
    const onResult = (_: string, result: ToolResult): void =>
      this.#notes.add(`The user ran ${call}, which gave:\n${textOf(result)}`);
    this.#beginTurn([name, ...Object.values(input ?? {}).filter((value) => typeof value === 'string')].join(' '));
    yield* runCalls(this.runtime, [{ id: crypto.randomUUID(), name, input }], {
      ...controls,
      approved: true,
      onResult,
    });
    return controls.signal.aborted ? 'interrupted' : 'done';
  }

  async *#compact(focus: string, controls: TurnControls): AsyncGenerator<AgentEvent, TurnEnding> {
    if (this.history().length < 2) yield { type: 'notice', text: 'There is nothing to compact yet.' };
    else yield* compact(this.#work(controls), { focus });
    return 'done';
  }

  #work(controls: TurnControls): Work {
    const { maxTurns, maxBudgetUsd } = this.#options;
    const conversation = this.#conversation;
    this.requirePrice();
    return {
      ...controls,
      model: this.#currentModel(),
      runtime: this.runtime,
      conversation,
      maxTurns,
      freshPrefix: () => this.#freshPrefix(),
      isOverBudget: () => maxBudgetUsd !== undefined && (this.meter.cost(this.catalog) ?? Infinity) >= maxBudgetUsd,
      onSpend: (spend) => {
        this.meter.add(spend);
        conversation.add({ type: 'spend', ...spend });
      },
    };
  }

  #currentModel(): Model {
    if (!this.#connection) throw new Failure(CONNECTION_ADVICE);
    if (this.#model?.id !== this.#modelId)
      this.#model = new ApiModel(this.#modelId, this.#connection, this.#workbench.settings, this.catalog);
    return this.#model;
  }

  #settlePrefix(): void {
    const { prefix } = this.#conversation.context;
    const tools = describeTools(this.runtime.tools);
    if (!prefix) this.#conversation.add({ type: 'prefix', ...this.#freshPrefix() });
    else if (!offersAll(prefix, tools)) this.#conversation.add({ type: 'prefix', system: prefix.system, tools });
  }

  #freshPrefix(): Prefix {
    const { workspace, tools } = this.runtime;
    const system = buildSystemPrompt({
      workspace,
      appended: this.#options.appendSystemPrompt,
      onProblem: this.#workbench.notices.add,
    });
    return { system, tools: describeTools(tools) };
  }

  #beginTurn(request: string): void {
    this.#workbench.checkpoints.beginTurn({ label: turnLabel(request), conversation: this.#conversation.id });
  }

  #switchTo(conversation: Conversation): void {
    this.#conversation.close();
    this.#conversation = conversation;
    this.#notes = new Notes();
    this.#modelId = this.#chosenModel ?? conversation.context.lastModel ?? this.#modelId;
  }
}
