import { UserError } from './errors.ts';
import { EventQueue } from './event-queue.ts';
import { type AgentEvent, type EndEvent, endOnError } from './events.ts';
import type { AgentParts, Session, TurnEvents } from './session.ts';
import { Steering } from './steering.ts';
import type { Subagents } from './subagents/subagents.ts';
import type { TurnControls } from './turn-context.ts';
import { TurnStream } from './turn-stream.ts';
import type { Attachments, TurnOptions } from './types.ts';

type Run = (session: Session, controls: TurnControls) => TurnEvents;

/** Runs an agent's turns, one at a time, and passes the user's messages to the one that is running. */
export class TurnRunner {
  readonly #parts: AgentParts;
  readonly #subagents: Subagents;
  readonly #currentSession: () => Session;
  #running: TurnStream | undefined;
  /** Set while the running turn is one that can be steered. */
  #steering: Steering | undefined;
  #isClosed = false;

  constructor(parts: AgentParts, subagents: Subagents, currentSession: () => Session) {
    this.#parts = parts;
    this.#subagents = subagents;
    this.#currentSession = currentSession;
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  requireIdle(): void {
    if (this.#isClosed) throw new UserError('The agent is closed. Create another one.');
    if (this.#running) throw new UserError('A turn is still running. Read its events to the end, or interrupt it.');
  }

  /** Starts a turn that can be steered. */
  send(prompt: string, options?: TurnOptions & Attachments): TurnStream {
    return this.start((session, controls) => {
      this.#steering = new Steering();
      return session.send(prompt, controls, this.#steering, options);
    }, options);
  }

  /** The stream ends with exactly one `end` event, whatever is thrown. */
  start(run: Run, options: TurnOptions = {}): TurnStream {
    const stream: TurnStream = new TurnStream(
      (signal) => this.#events(() => stream, run, { signal, user: options.user }),
      options.signal,
    );
    return stream;
  }

  steer(text: string, attachments?: Attachments): boolean {
    if (!text.trim()) throw new UserError('The message is empty.');
    this.#steering?.add(text, attachments);
    return this.#steering !== undefined;
  }

  withdraw(text: string): boolean {
    return this.#steering?.withdraw(text) ?? false;
  }

  async interrupt(): Promise<void> {
    await this.#running?.interrupt();
  }

  /** Interrupts the running turn, and refuses any later one. */
  close(): Promise<void> {
    this.#isClosed = true;
    return this.interrupt();
  }

  async *#events(
    streamOf: () => TurnStream,
    run: Run,
    { signal, user: given }: Pick<TurnControls, 'signal' | 'user'>,
  ): AsyncGenerator<AgentEvent> {
    const { config, toolset, skills, output } = this.#parts;
    // This body starts with the first read, so the stream exists by now.
    const stream = streamOf();
    let end: EndEvent;
    try {
      signal.throwIfAborted();
      this.requireIdle();
      this.#running = stream;
      output?.reset();
      const user = given && (config.hooks?.notifying(given, toolset.runtime) ?? given);
      const controls = { signal, user, events: new EventQueue() };
      const session = this.#currentSession();
      const { conversation, notes } = session;
      const ending = yield* this.#subagents.during({ ...controls, conversation, notes }, run(session, controls));
      end = { type: 'end', ending, ...(output?.value && { output: output.value }) };
    } catch (error) {
      end = endOnError(error, signal);
    }
    if (this.#running === stream) {
      if (this.#steering?.undelivered.length) end.undelivered = this.#steering.undelivered;
      this.#running = undefined;
      this.#steering = undefined;
      skills.endTurn();
    }
    yield end;
  }
}
