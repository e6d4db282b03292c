import type { User } from '@helve/core';
import type { CallHooks, Scope } from '@helve/runtime';
import { UserError } from '../errors.ts';
import type { Notices } from '../notices.ts';
import { createCallHooks } from './call-hooks.ts';
import type { Outcome } from './outcome.ts';
import { HookRunner, type Occasion } from './runner.ts';
import type { Hook, HookEvent } from './types.ts';

const MAX_CONTINUATIONS = 8;
const IDLE_MS = 60_000;

interface Turn {
  scope: Scope;
  signal: AbortSignal;
  user?: User;
}

type StartSource = 'startup' | 'resume' | 'clear' | 'fork';

/** One agent's hooks, with a method for each point at which they run. An agent without hooks has no such object. */
export class Hooks {
  /** For the runtime's pipeline. */
  readonly calls: CallHooks;
  readonly #runner: HookRunner;
  readonly #notices: Notices;
  /** The scopes whose turn a hook has ended. */
  readonly #stopped = new WeakSet<Scope>();
  readonly #objectedTo = new Set<string>();
  #source: StartSource = 'startup';
  /** The scope of the conversation for which SessionStart has run. */
  #started: Scope | undefined;
  /** What SessionStart added, until a prompt is accepted. */
  #startNotes: string[] = [];
  #ending: Promise<unknown> = Promise.resolve();
  #idleTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(hooks: readonly Hook[], workspace: string, notices: Notices) {
    this.#notices = notices;
    this.#runner = new HookRunner(hooks, workspace, notices);
    this.calls = createCallHooks(this.#runner, {
      onStop: (scope, reason) => this.#stop(scope, reason),
      onObjection: (id) => this.#objectedTo.add(id),
    });
  }

  /**
   * SessionStart waits for the first turn, so that what it changes can be undone with that turn. Returns notes for the
   * model. It throws if a hook refuses the prompt.
   */
  async beforePrompt(turn: Turn, prompt: string): Promise<string[]> {
    const { scope, signal } = turn;
    clearTimeout(this.#idleTimer);
    this.#stopped.delete(scope);
    await this.#ending;
    if (!this.#started) this.#startNotes = await this.#sessionStart(turn, this.#source);
    this.#started = scope;
    const outcome = await this.#runner.emit('UserPromptSubmit', undefined, { scope, signal, fields: { prompt } });
    signal.throwIfAborted();
    if (outcome.decision === 'block' || outcome.stopReason !== undefined) {
      throw new UserError(`A hook refused the request, so it was not sent. ${reasonOf(outcome)}`.trim());
    }
    return [...this.#startNotes.splice(0), ...notesOf('UserPromptSubmit', outcome)];
  }

  /** Whether a hook has ended this scope's turn since the last time that this was asked. */
  takeStop(scope: Scope): boolean {
    return this.#stopped.delete(scope);
  }

  /** Whether a hook reported a problem or ended the turn after this call ran. It is true only once. */
  takeObjection(callId: string): boolean {
    return this.#objectedTo.delete(callId);
  }

  /**
   * Runs Stop, or SubagentStop if the scope is a subagent's. Returns a note if the model must go on. `continuations` is
   * how often that has happened in this turn.
   */
  async beforeStop(turn: Turn, lastMessage: string, continuations: number): Promise<string | undefined> {
    const { scope, signal, user } = turn;
    const event = scope.agent ? 'SubagentStop' : 'Stop';
    const fields = { stop_hook_active: continuations > 0, last_assistant_message: lastMessage };
    const outcome = await this.#runner.emit(event, scope.agent?.type, { scope, signal, fields });
    signal.throwIfAborted();
    if (outcome.stopReason !== undefined) this.#notices.repeat(stopNotice(outcome.stopReason));
    else if (outcome.decision === 'block' && continuations >= MAX_CONTINUATIONS) {
      this.#notices.repeat(`A ${event} hook kept the turn going ${MAX_CONTINUATIONS} times, which is the limit.`);
    } else if (outcome.decision === 'block') {
      const note = `A ${event} hook says that the work is not done. ${reasonOf(outcome)}`.trim();
      this.#notices.repeat(note);
      return [note, ...notesOf(event, outcome)].join('\n');
    }
    if (user?.approve && !scope.agent) {
      const notify = (): void => this.#notify(scope, 'idle_prompt', 'Helve is waiting for your input');
      this.#idleTimer = setTimeout(notify, IDLE_MS).unref();
    }
    return undefined;
  }

  /** Whether the compaction may go ahead. `focus` is set if the user asked for it. */
  async beforeCompaction({ scope, signal }: Turn, focus: string | undefined): Promise<boolean> {
    const trigger = focus === undefined ? 'auto' : 'manual';
    const fields = { trigger, custom_instructions: focus ?? '' };
    const outcome = await this.#runner.emit('PreCompact', trigger, { scope, signal, fields });
    signal.throwIfAborted();
    if (outcome.decision !== 'block') return true;
    this.#notices.repeat(`A hook stopped the compaction. ${reasonOf(outcome)}`.trim());
    return false;
  }

  /** Returns notes for the model. */
  async afterCompaction(turn: Turn): Promise<string[]> {
    return turn.scope.agent ? [] : this.#sessionStart(turn, 'compact');
  }

  /** The same user, with the Notification hooks run whenever they are asked something. */
  notifying(user: User, scope: Scope): User {
    const { approve, answer } = user;
    return {
      approve:
        approve &&
        ((request, signal) => {
          this.#notify(scope, 'permission_prompt', `Helve needs your permission to use ${request.tool}`);
          return approve.call(user, request, signal);
        }),
      answer:
        answer &&
        ((question, signal) => {
          this.#notify(scope, 'elicitation_dialog', 'Helve has a question for you');
          return answer.call(user, question, signal);
        }),
    };
  }

  /** Ends the last conversation, and names this one in the hooks' input from now on. */
  switchTo(conversation: HookRunner['conversation'], source: StartSource): void {
    void this.end(source === 'clear' ? 'clear' : 'resume');
    this.#runner.conversation = conversation;
    this.#source = source;
  }

  /** Runs SessionEnd, if SessionStart has run. */
  async end(reason: string): Promise<void> {
    clearTimeout(this.#idleTimer);
    const scope = this.#started;
    this.#started = undefined;
    if (scope) this.#ending = this.#emitUnblockable('SessionEnd', reason, { scope, fields: { reason } });
    await this.#ending;
  }

  async #sessionStart({ scope, signal }: Turn, source: string): Promise<string[]> {
    const outcome = await this.#emitUnblockable('SessionStart', source, { scope, signal, fields: { source } });
    signal.throwIfAborted();
    return notesOf('SessionStart', outcome);
  }

  async #emitUnblockable(event: HookEvent, subject: string, occasion: Occasion): Promise<Outcome> {
    const outcome = await this.#runner.emit(event, subject, occasion);
    if (outcome.decision === 'block') this.#notices.repeat(`A ${event} hook reports a problem. ${reasonOf(outcome)}`);
    return outcome;
  }

  #notify(scope: Scope, type: string, message: string): void {
    void this.#runner.emit('Notification', type, { scope, fields: { message, notification_type: type } });
  }

  #stop(scope: Scope, reason: string): void {
    this.#stopped.add(scope);
    this.#notices.repeat(stopNotice(reason));
  }
}

const reasonOf = ({ reason, stopReason }: Outcome): string => reason ?? stopReason ?? '';

const stopNotice = (reason: string): string => `A hook ended the turn. ${reason}`.trim();

const notesOf = (event: HookEvent, { context }: Outcome): string[] =>
  context ? [`A ${event} hook adds:\n${context.toWellFormed()}`] : [];
