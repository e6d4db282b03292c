import type { ToolContext } from '@helve/core';
import { EFFORTS, type Model, totalTokens } from '@helve/model';
import type { Runtime, Scope } from '@helve/runtime';
import type { AgentToolOptions, SubagentReport, SubagentTask } from '@helve/tool-agent';
import { agentBoundTools } from '../../tools.ts';
import { noteBlock, textBlock } from '../conversation/blocks.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { ConversationStore } from '../conversation/store.ts';
import { createTurn } from '../create-turn.ts';
import { type AgentEvent, type EndEvent, endOnError } from '../events.ts';
import { FinalAnswer } from '../final-answer.ts';
import { runLoop } from '../loop.ts';
import type { ServerTools } from '../mcp/server-tools.ts';
import type { ModelSelection } from '../model-selection.ts';
import { modeChange, Notes } from '../notes.ts';
import type { Skills } from '../skills/skills.ts';
import type { TurnContext, TurnControls } from '../turn-context.ts';
import type { AgentConfig } from '../types.ts';
import { type SubagentType, subagentTypes, systemPromptOf, toolListProblems, toolsFor } from './definitions.ts';
import { userForSubagent } from './user.ts';

interface Parts {
  config: AgentConfig;
  runtime: Runtime;
  models: ModelSelection;
  skills: Skills;
  store: ConversationStore;
  serverTools?: Promise<ServerTools>;
}

/** The turn that subagents belong to. */
type ParentTurn = TurnControls & { conversation: Conversation; notes: Notes };
type Task = SubagentTask<SubagentType>;

const EARLY_ENDINGS: Partial<Record<EndEvent['ending'], string>> = {
  interrupted: 'The user interrupted it.',
  max_turns: 'It reached the limit on replies.',
  max_budget: 'The budget is spent.',
};

/** Lets the model start subagents without a question, since each of their calls is judged. Deny and ask rules apply. */
export function withSubagentAccess(config: AgentConfig): AgentConfig {
  const { subagents, permissions } = config;
  if (!subagents) return config;
  return { ...config, permissions: { ...permissions, allow: [...(permissions?.allow ?? []), 'Agent(*)'] } };
}

/** Runs each subagent: the same loop, with a scope and a conversation of its own. */
export class Subagents {
  /** For the Agent tool. Undefined if this agent has no subagents. */
  readonly toolOptions: AgentToolOptions<SubagentType> | undefined;
  readonly #parts: Parts;
  /** The running subagents, by the id of their conversation. */
  readonly #running = new Map<string, { notes: Notes; report: Promise<SubagentReport> }>();
  #parent: ParentTurn | undefined;

  constructor(parts: Parts) {
    const { subagents } = parts.config;
    this.#parts = parts;
    this.toolOptions = subagents && {
      types: subagentTypes(subagents),
      run: (task, context) => this.#start(task, context),
    };
  }

  /** Runs a turn that may start subagents. An interrupted one can outlast its call, so this waits for them all. */
  async *during<Result>(
    parent: ParentTurn,
    turn: AsyncGenerator<AgentEvent, Result>,
  ): AsyncGenerator<AgentEvent, Result> {
    this.#parent = parent;
    try {
      return yield* turn;
    } finally {
      this.#parent = undefined;
      await Promise.allSettled([...this.#running.values()].map(({ report }) => report));
      yield* parent.events.take();
    }
  }

  /** The notes of the subagent with this id, while it runs. */
  notesOf(id: string | undefined): Notes | undefined {
    return id === undefined ? undefined : this.#running.get(id)?.notes;
  }

  async #start(task: Task, { callId, signal }: ToolContext): Promise<SubagentReport> {
    const parent = this.#parent;
    if (!parent) throw new Error('A subagent can only be started during a turn.');
    const conversation = this.#parts.store.createForSubagent(task.description, {
      conversation: parent.conversation.id,
      call: callId,
    });
    const notes = new Notes();
    let scope: Scope | undefined;
    const events = this.#run(task, conversation, notes, { ...parent, signal }, (created) => {
      scope = created;
    });
    const report = reportOn(events, conversation, (event) =>
      parent.events.push({ type: 'subagent', id: callId, event, cwd: scope?.cwd }),
    );
    this.#running.set(conversation.id, { notes, report });
    try {
      return await report;
    } finally {
      this.#running.delete(conversation.id);
      notes.moveTo(parent.notes);
      conversation.close();
    }
  }

  /** The last event is `end`, whatever is thrown. */
  async *#run(
    task: Task,
    conversation: Conversation,
    notes: Notes,
    parent: ParentTurn,
    onScope: (scope: Scope) => void,
  ): AsyncGenerator<AgentEvent> {
    try {
      const turn = await this.#createTurn(task, conversation, notes, parent);
      const { scope } = turn;
      onScope(scope);
      const { text: modeNote, announced } = modeChange(conversation.context, scope);
      const folderNote = scope.cwd !== this.#parts.runtime.workspace && `The working folder is ${scope.cwd}.`;
      const content = [
        ...[folderNote, modeNote].flatMap((note) => (note ? noteBlock(note) : [])),
        textBlock(task.prompt),
      ];
      conversation.add({ type: 'prompt', content, at: Date.now(), announced });
      conversation.add({ type: 'prefix', ...turn.buildPrefix() });
      yield { type: 'end', ending: yield* runLoop(turn) };
    } catch (error) {
      yield endOnError(error, parent.signal);
    }
  }

  async #createTurn(task: Task, conversation: Conversation, notes: Notes, parent: ParentTurn): Promise<TurnContext> {
    const { config, runtime, models } = this.#parts;
    const { type, description } = task;
    const model = this.#modelFor(task);
    await models.checkPrice(model);
    const { approve = config.approve, answer = config.answer } = parent.user ?? {};
    const user = userForSubagent({ approve, answer }, description, runtime, () => scope.cwd);
    const scope: Scope = this.#scopeFor(type, conversation.id, user);
    const turn = createTurn(
      { config: { ...config, systemPrompt: systemPromptOf(type) }, models, runtime },
      { model, scope, conversation, notes, user, signal: parent.signal, serverTools: await this.#parts.serverTools },
    );
    const subagent = { id: conversation.id, description };
    return {
      ...turn,
      onSpend(spend) {
        turn.onSpend(spend);
        parent.conversation.add({ type: 'spend', ...spend, subagent });
      },
    };
  }

  #scopeFor(type: SubagentType, id: string, user: TurnContext['user']): Scope {
    const { config, runtime, skills } = this.#parts;
    for (const problem of toolListProblems(type, runtime.tools)) config.notices.add(problem);
    const scope = runtime.createScope({
      tools: [],
      mode: () => (type.isReadOnly ? 'plan' : runtime.mode),
      agent: { id, type: type.name },
    });
    // A skill's inline commands must run in this scope, with this subagent's tools and mode.
    const bound = agentBoundTools({ skills: skills.offeredIn(scope, user) });
    for (const tool of toolsFor(type, runtime.tools))
      scope.addTool(bound.find(({ name }) => name === tool.name) ?? tool);
    return scope;
  }

  /** The work goes to another server only if the subagent's definition names that provider. */
  #modelFor({ type, model: requested, effort }: Task): Model {
    const { config, models } = this.#parts;
    let name = (requested === 'inherit' ? undefined : requested) || type.model || models.id;
    const namesProvider = name === type.model && name.includes(':');
    if (!namesProvider && config.providers.locate(name).server !== models.model.server) {
      config.notices.add(`A subagent uses ${models.id} in place of ${name}, which is on another server.`);
      name = models.id;
    }
    const level = EFFORTS.find((each) => each === effort);
    if (effort && !level) throw new Error(`effort must be one of ${EFFORTS.join(', ')}.`);
    return models.resolve(name, level);
  }
}

/** Reads a subagent's events to their end. */
async function reportOn(
  events: AsyncIterable<AgentEvent>,
  conversation: Conversation,
  onEvent: (event: AgentEvent) => void,
): Promise<SubagentReport> {
  const answer = new FinalAnswer();
  let calls = 0;
  let problem: string | undefined;
  for await (const event of events) {
    onEvent(event);
    answer.add(event);
    if (event.type === 'call') calls++;
    if (event.type === 'end') problem = event.error ?? EARLY_ENDINGS[event.ending];
  }
  const counts = { calls, tokens: totalTokens(conversation.context.meter.tokens) };
  if (!problem && answer.text) return { answer: answer.text, ...counts };
  const warning = calls ? ' If it changed files, the changes remain.' : '';
  return {
    answer: `The subagent did not finish. ${problem ?? 'A hook stopped it.'}${warning}`,
    isError: true,
    ...counts,
  };
}
