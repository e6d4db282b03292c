import { messageOf, type User } from '@helve/core';
import { loadHighlighter } from '@helve/ui';
import type { AgentEvent, TurnEnding } from '../../agent/events.ts';
import type { Attachments, TurnOptions } from '../../agent/types.ts';
import { MessageQueue, type UserMessage } from '../message-queue.ts';
import type { CommandContext } from './commands/command.ts';
import { findCommand, parseTerminalCommand } from './commands/registry.ts';
import { showTurnChanges } from './commands/review.tsx';
import { approvalDialog } from './dialogs/approval.ts';
import { questionDialog } from './dialogs/question.ts';
import { Activity } from './status/activity.ts';
import { CallPresenter } from './transcript/call-presenter.tsx';

interface SubmissionQueueOptions extends Omit<CommandContext, 'showEvents'> {
  /** `hasRun`: something ran, which may have changed the branch or the jobs. */
  onChange(hasRun: boolean): void;
  attachmentsOf(message: string): Attachments;
}

const ENDINGS: Record<Exclude<TurnEnding, 'done'>, string> = {
  interrupted: 'Interrupted.',
  max_turns: 'Stopped at the limit on turns.',
  max_budget: 'Stopped at the budget.',
  max_output_attempts: 'The model gave no valid answer.',
  failed: 'The turn failed.',
};

/** Runs the user's messages and commands one at a time, and shows their results. */
export class SubmissionQueue {
  /** Submitted during a turn. A message steers the turn, and a command waits for it to end. */
  readonly queue: MessageQueue;
  readonly #options: SubmissionQueueOptions;
  #activity: Activity | undefined;
  #running: Promise<void> | undefined;

  constructor(options: SubmissionQueueOptions) {
    this.#options = options;
    this.queue = new MessageQueue(options.agent);
  }

  /** Undefined while nothing is running. */
  get activity(): Activity | undefined {
    return this.#activity;
  }

  submit(text: string): void {
    const typed = parseTerminalCommand(text, this.#options.agent);
    const command = typed && findCommand(typed.name);
    const isMistyped = typed && !command;
    if (command?.skipsQueue || isMistyped) void this.#run({ text }, new Activity());
    else {
      this.queue.add({ text, attachments: this.#options.attachmentsOf(text) }, { maySteer: !typed });
      this.#running ??= this.#drain();
    }
  }

  /** Queued text assumed that the turn would finish, so it returns to the input. Resolves once the turn has stopped. */
  async interrupt(): Promise<void> {
    this.#options.returnToInput(this.queue.withdraw());
    this.#activity?.interrupt();
    await this.#running;
  }

  async #drain(): Promise<void> {
    for (let next = this.queue.next(); next; next = this.queue.next()) {
      this.#activity = new Activity();
      await this.#run(next, this.#activity);
    }
    this.#activity = undefined;
    this.#running = undefined;
    this.#options.onChange(true);
  }

  async #run({ text, attachments }: UserMessage, activity: Activity): Promise<void> {
    const { agent, transcript, onChange } = this.#options;
    const typed = parseTerminalCommand(text, agent);
    transcript.prompt(text);
    try {
      if (!typed)
        return await this.#showEvents((controls) => agent.send(text, { ...controls, ...attachments }), activity, false);
      const { name, argument } = typed;
      const command = findCommand(name);
      if (!command)
        throw new Error(`There is no /${name}; /help lists the commands. Start with a space to send it as text.`);
      const isMisused = argument ? !command.argument : command.argument && !command.argument.startsWith('[');
      if (isMisused) throw new Error(`Write it as /${name} ${command.argument ?? 'alone'}.`);
      await command.run({ ...this.#options, showEvents: (start) => this.#showEvents(start, activity, true) }, argument);
    } catch (error) {
      transcript.notice(messageOf(error), 'error');
    } finally {
      onChange(false);
    }
  }

  async #showEvents(
    start: (controls: TurnOptions) => AsyncIterable<AgentEvent>,
    activity: Activity,
    expanded: boolean,
  ): Promise<void> {
    const { transcript, onChange } = this.#options;
    let retriedFor: string | undefined;
    let hasCalls = false;
    activity.isInterruptible = true;
    await loadHighlighter();
    for await (const event of start({ signal: activity.signal, user: this.#user })) {
      this.queue.apply(event);
      activity.apply(event);
      transcript.apply(event, expanded);
      if (event.type === 'notice') transcript.notice(event.text, 'warning');
      if (event.type === 'steering') transcript.prompt(event.text);
      if (event.type === 'steering' && event.refusal) transcript.notice(event.refusal, 'error');
      if (event.type === 'retry' && event.reason !== retriedFor) {
        retriedFor = event.reason;
        transcript.notice(`${event.reason.replace(/\.$/, '')}. Trying again.`, 'warning');
      }
      // Once a reply has begun, a retry repeats it from the start, so the reason is shown again.
      if (event.type === 'text' || event.type === 'reply') retriedFor = undefined;
      if (event.type === 'end' && event.ending !== 'done') this.#reportEarlyEnd(event.ending, event.error);
      hasCalls ||= event.type === 'call';
      onChange(event.type === 'results');
    }
    if (hasCalls) await showTurnChanges(this.#options);
  }

  #reportEarlyEnd(ending: keyof typeof ENDINGS, error = ENDINGS[ending]): void {
    const { transcript, returnToInput } = this.#options;
    if (ending === 'interrupted') transcript.notice(ENDINGS.interrupted);
    else {
      transcript.notice(error, 'error');
      returnToInput(this.queue.withdraw());
    }
  }

  readonly #user: User = {
    approve: async (request, signal) => {
      const { agent, dialogs, transcript } = this.#options;
      const presenter = new CallPresenter(agent, request.tool, request.input);
      // Approving a command must not end plan mode, so auto mode is not offered there.
      const allowedInAuto = request.allowedInAuto && agent.mode !== 'plan';
      const answer = await dialogs.ask(approvalDialog({ ...request, allowedInAuto }, presenter), signal);
      if (answer?.allow === false) transcript.refuse(request.callId, answer.reason);
      if (answer?.autoMode) await agent.saveMode('auto');
      return answer ?? false;
    },
    answer: (question, signal) => this.#options.dialogs.ask(questionDialog(question), signal),
  };
}
