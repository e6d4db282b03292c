import { type ToolResult, textOf } from '@helve/core';
import { attach } from './attachments/attach.ts';
import { runCalls } from './calls.ts';
import { compact } from './compaction/compact.ts';
import { noteBlock, textBlock } from './conversation/blocks.ts';
import type { Conversation } from './conversation/conversation.ts';
import { createTurn, offeredTools } from './create-turn.ts';
import { UserError } from './errors.ts';
import type { AgentEvent, TurnEnding } from './events.ts';
import { startGitReport } from './git-report.ts';
import { runLoop } from './loop.ts';
import { mayAddressServer } from './mcp/attach.ts';
import type { ModelSelection } from './model-selection.ts';
import { Notes } from './notes.ts';
import { offerTools } from './prefix.ts';
import { projectNote } from './project-note.ts';
import type { Skills } from './skills/skills.ts';
import type { Steering } from './steering.ts';
import type { StructuredOutput } from './structured-output.ts';
import type { Toolset } from './toolset.ts';
import type { TurnContext, TurnControls } from './turn-context.ts';
import { turnLabel } from './turn-label.ts';
import type { AgentConfig, Attachments } from './types.ts';

export type TurnEvents = AsyncGenerator<AgentEvent, TurnEnding>;

/** The parts of an agent that outlast a conversation. */
export interface AgentParts {
  config: AgentConfig;
  toolset: Toolset;
  models: ModelSelection;
  skills: Skills;
  output?: StructuredOutput;
}

/** Runs the turns of one open conversation. */
export class Session {
  readonly conversation: Conversation;
  readonly notes = new Notes();
  /** The id of the turn that began last. */
  turnId: string | undefined;
  readonly #parts: AgentParts;

  constructor(conversation: Conversation, parts: AgentParts) {
    this.conversation = conversation;
    this.#parts = parts;
  }

  async *send(prompt: string, controls: TurnControls, steering: Steering, attachments: Attachments = {}): TurnEvents {
    if (!prompt.trim()) throw new UserError('The request is empty.');
    const { conversation } = this;
    const { toolset, config, skills, output } = this.#parts;
    const isFirst = conversation.context.messages.length === 0;
    // It is started first, so that git runs while the rest of the request is prepared.
    const gitReport = isFirst
      ? (config.gitReport ?? startGitReport(config, { signal: toolset.closeSignal }))
      : undefined;
    const turn = await this.#turnContext(controls);
    const at = Date.now();
    const id = this.#beginTurn(prompt, controls);
    const fromHooks = (await config.hooks?.beforePrompt(turn, prompt)) ?? [];
    const request = yield* skills.expandPrompt(prompt);
    turn.instructions.announceChanges(conversation);
    if (mayAddressServer(prompt)) await toolset.ready(controls.signal);
    const attached = yield* attach(turn, toolset.runtime, skills.textWithMentions(prompt), attachments);
    const { notes, announced } = await this.notes.take(conversation, toolset, config.appendSystemPrompt);
    await turn.model.preload();
    notes.push(...fromHooks);
    if (isFirst) notes.push(...(await projectNote(toolset.runtime, config, gitReport, (note) => this.notes.add(note))));
    const { id: model, server } = turn.model;
    const recipient = server ? { model, server } : undefined;
    conversation.add({
      type: 'prompt',
      id,
      content: [...notes.map(noteBlock), ...attached.blocks, textBlock(request)],
      at,
      announced,
      recipient,
    });
    try {
      await toolset.ready(controls.signal);
      this.#updatePrefix(turn);
      turn.instructions.announceFor(attached.filesRead, conversation);
      return yield* runLoop({
        ...turn,
        output,
        deliverSteering: () => steering.deliver(turn, skills, toolset.runtime),
        hasSteering: () => steering.undelivered.length > 0,
      });
    } catch (error) {
      // Without this note, the model could read the next prompt as an addition to this one.
      if (controls.signal.aborted) conversation.add({ type: 'note', text: 'The user interrupted this turn.' });
      throw error;
    }
  }

  async *runTool(name: string, input: unknown, controls: TurnControls): TurnEvents {
    const { toolset } = this.#parts;
    if (!toolset.runtime.tools.some((tool) => tool.name === name)) await toolset.ready(controls.signal);
    const onResult = (_: string, result: ToolResult): void =>
      this.notes.add(`The user ran ${name} ${JSON.stringify(input)}, which gave:\n${textOf(result)}`);
    const words = Object.values(input ?? {}).filter((value) => typeof value === 'string');
    const id = this.#beginTurn([name, ...words].join(' '), controls);
    yield* runCalls(toolset.runtime, [{ id, name, input }], { ...controls, approved: true, onResult });
    return controls.signal.aborted ? 'interrupted' : 'done';
  }

  async *compact(focus: string, controls: TurnControls): TurnEvents {
    if (this.conversation.context.messages.length < 2)
      yield { type: 'notice', text: 'There is nothing to compact yet.' };
    else yield* compact(await this.#turnContext(controls), { focus });
    return 'done';
  }

  async #turnContext(controls: TurnControls): Promise<TurnContext> {
    const { conversation, notes } = this;
    const { config, toolset, models } = this.#parts;
    const { runtime } = toolset;
    await models.checkPrice();
    return createTurn(
      { config, models, runtime },
      { ...controls, model: models.model, scope: runtime, conversation, notes, serverTools: await toolset.serverTools },
    );
  }

  #updatePrefix(turn: TurnContext): void {
    const { prefix } = this.conversation.context;
    const { systemPrompt = '' } = this.#parts.config;
    if (!prefix?.system.startsWith(systemPrompt)) this.conversation.add({ type: 'prefix', ...turn.buildPrefix() });
    offerTools(this.conversation, offeredTools(turn));
  }

  /** Returns the id that the stored prompt and the checkpoints share. */
  #beginTurn(request: string, controls: TurnControls): string {
    this.#parts.skills.beginTurn(controls, this.conversation.id);
    const id = crypto.randomUUID();
    this.#parts.toolset.checkpoints.beginTurn({ id, label: turnLabel(request), ...this.conversation.author });
    this.turnId = id;
    return id;
  }
}
