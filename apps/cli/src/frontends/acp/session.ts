import { type ContentBlock, RequestError, type SessionModeState, type StopReason } from '@agentclientprotocol/sdk';
import type { User } from '@helve/core';
import { PERMISSION_MODES } from '@helve/policy';
import type { PermissionMode } from '@helve/runtime';
import { UserError } from '../../agent/errors.ts';
import type { AgentEvent } from '../../agent/events.ts';
import type { Agent } from '../../agent/types.ts';
import type { LoadOptions } from '../../setup/settings/load.ts';
import { askApproval } from './approval.ts';
import { availableCommands, runCommand } from './commands.ts';
import type { Editor } from './editor.ts';
import { EventSender } from './event-sender.ts';
import { AVAILABLE_MODES } from './modes.ts';
import { parsePrompt } from './prompt.ts';
import { askQuestion } from './question.ts';
import { TrustQuestions } from './trust.ts';

export interface SessionSetup {
  /** The id of both the session and its conversation. */
  id: string;
  /** The conversation exists, and is resumed. */
  isStored: boolean;
  cwd: string;
  additionalDirectories: string[];
  /** The editor's servers, in the form of the setting of this name. */
  mcpServers: Record<string, object>;
}

export type OpenAgent = (request: SessionSetup & Pick<LoadOptions, 'askTrust'>) => Promise<Agent>;

/** One conversation in an editor, with an agent of its own. */
export class Session {
  readonly #setup: SessionSetup;
  readonly #editor: Editor;
  readonly #openAgent: OpenAgent;
  readonly #trust = new TrustQuestions();
  #agent!: Agent;
  #chosenMode: PermissionMode | undefined;
  #turn: { controller: AbortController; ended: Promise<unknown> } | undefined;
  /** Notices from between turns wait for the next one, because a client may show nothing until then. */
  #notices: string[] = [];

  private constructor(setup: SessionSetup, editor: Editor, openAgent: OpenAgent) {
    this.#setup = setup;
    this.#editor = editor;
    this.#openAgent = openAgent;
  }

  static async open(setup: SessionSetup, editor: Editor, openAgent: OpenAgent): Promise<Session> {
    const session = new Session(setup, editor, openAgent);
    await session.#open(setup.isStored);
    return session;
  }

  /** Returns the state for the response that creates the session. The rest is sent after that response. */
  introduce(): { modes: SessionModeState } {
    setTimeout(() => this.#publishState());
    return { modes: { currentModeId: this.#agent.mode, availableModes: AVAILABLE_MODES } };
  }

  replay(): this {
    this.#eventSender().replay(this.#agent.history());
    return this;
  }

  setMode(id: string): void {
    const mode = PERMISSION_MODES.find((each) => each === id);
    if (!mode) throw RequestError.invalidParams(undefined, `${id} is not one of ${PERMISSION_MODES.join(', ')}.`);
    this.#agent.mode = mode;
    this.#chosenMode = mode;
    this.#publishState();
  }

  async prompt(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    const previous = this.#turn;
    if (previous && !previous.controller.signal.aborted)
      throw new UserError('A turn is still running. Wait for it to end, or cancel it.');
    const controller = new AbortController();
    // An editor may send the next prompt as soon as it has cancelled, while that turn is still ending.
    const running = Promise.resolve(previous?.ended)
      .then(() => this.#runTurn(blocks, AbortSignal.any([signal, controller.signal])))
      .finally(() => {
        if (this.#turn?.controller === controller) this.#turn = undefined;
        this.#publishState();
      });
    this.#turn = { controller, ended: running.catch(() => {}) };
    return running;
  }

  cancel(): void {
    this.#turn?.controller.abort();
  }

  async close(): Promise<void> {
    this.cancel();
    await this.#turn?.ended;
    await this.#agent.close();
  }

  async #open(isStored: boolean): Promise<void> {
    const agent = await this.#openAgent({ ...this.#setup, isStored, askTrust: this.#trust.answer });
    const notices: string[] = [];
    this.#agent = agent;
    this.#notices = notices;
    agent.onNotice((text) => notices.push(text));
    if (this.#chosenMode) agent.mode = this.#chosenMode;
    void agent.warmUp();
  }

  async #runTurn(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    const editor = this.#editor;
    const { text, ...attachments } = parsePrompt(blocks);
    while (await this.#trust.askWaiting(editor, signal)) {
      const isStored = this.#agent.conversations().some(({ id }) => id === this.#setup.id);
      await this.#agent.close();
      await this.#open(isStored);
    }
    if (signal.aborted) return 'cancelled';

    const agent = this.#agent;
    const project = { agent, cwd: this.#setup.cwd };
    const user: User = {
      approve: (request, signal) => askApproval(editor, project, request, signal),
      answer: (question, signal) => askQuestion(editor, question, signal),
    };
    this.#showNotices();
    const controls = { signal, user };
    const output = await runCommand(text, { agent, editor, controls });
    if (typeof output !== 'string')
      return this.#show(output ?? agent.send(text, { ...controls, ...attachments }), signal);
    editor.report(output);
    return signal.aborted ? 'cancelled' : 'end_turn';
  }

  async #show(events: AsyncIterable<AgentEvent>, signal: AbortSignal): Promise<StopReason> {
    const sender = this.#eventSender();
    let stopReason: StopReason = 'end_turn';
    for await (const event of events) {
      // A notice must not interrupt the model's text.
      if (event.type !== 'text' && event.type !== 'thinking') this.#showNotices();
      sender.apply(event);
      if (event.type === 'results') this.#publishState();
      if (event.type !== 'end') continue;
      if (event.ending === 'failed') throw new UserError(event.error);
      if (event.ending === 'max_budget') this.#editor.notice('Stopped at --max-budget-usd.');
      if (event.ending !== 'done') stopReason = 'max_turn_requests';
    }
    return signal.aborted ? 'cancelled' : stopReason;
  }

  #eventSender(): EventSender {
    return new EventSender(this.#editor, { agent: this.#agent, cwd: this.#setup.cwd });
  }

  #showNotices(): void {
    for (const text of this.#notices.splice(0)) this.#editor.notice(text);
  }

  #publishState(): void {
    const editor = this.#editor;
    const { mode, context, costUsd } = this.#agent.status();
    const cost = costUsd === undefined ? undefined : { amount: costUsd, currency: 'USD' };
    editor.publish({ sessionUpdate: 'available_commands_update', availableCommands: availableCommands(this.#agent) });
    editor.publish({ sessionUpdate: 'current_mode_update', currentModeId: mode });
    if (context.used && context.window)
      editor.publish({ sessionUpdate: 'usage_update', used: context.used, size: context.window, cost });
  }
}
