import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandResult, Ending } from '@helve/core';
import type { PreparedSandbox } from '@helve/sandbox';
import { endProcesses, hasExited, LONGEST_TIMER_MS } from '@helve/system';
import type { Pipe } from './pipes.ts';

/** How long a helper such as `> >(tee log)` has to finish writing, once the command itself has ended. */
const STRAGGLER_PAUSES_MS = [1, 2, 4, 8, 16, 32];

/** A process that was started, and all that it starts. */
export class Command {
  /** Settles when the output so far has been read and, if the command was stopped, no descendant is left. */
  readonly ended: Promise<Ending>;
  readonly sandbox: PreparedSandbox;
  readonly #child: ChildProcess;
  readonly #mark: string;
  readonly #pipes: Pipe[];
  #stopping?: Promise<Ending>;
  #settle: (ending: Ending) => void = () => {};

  constructor(child: ChildProcess, mark: string, pipes: Pipe[], sandbox: PreparedSandbox) {
    this.#child = child;
    this.#mark = mark;
    this.#pipes = pipes;
    this.sandbox = sandbox;
    this.ended = this.#end();
  }

  /** Its process group. Once the leader has gone, the number may come to mean another. */
  get groups(): number[] {
    return hasExited(this.#child) ? [] : [this.#child.pid as number];
  }

  /** Whether a descendant still holds the output. */
  get isWriting(): boolean {
    return this.#pipes[0]?.isOpen === true;
  }

  /** As `ended`, but it also waits until no descendant holds the output. */
  async silent(): Promise<Ending> {
    await this.ended;
    await this.#pipes[0]?.closed;
    return this.#stopping ?? this.ended;
  }

  /** Writes all of its input. A program need not read it. */
  feed(input: string | Uint8Array | undefined): void {
    this.#child.stdin?.on('error', () => {}).end(input);
  }

  /** Ends a shell that has not been fed, as if it had never been started. */
  async dismiss(): Promise<void> {
    this.discardOutput();
    this.feed('');
    await this.ended;
  }

  drain(): void {
    for (const pipe of this.#pipes) pipe.drain();
  }

  /** Later output is still read, so that a child left in the background does not block or die of SIGPIPE. */
  discardOutput(): void {
    for (const pipe of this.#pipes) pipe.sink = () => {};
  }

  /** Why the sandbox is the likely cause of what the output shows, if it is. No `ending` means that it still runs. */
  hint(output: string, ending?: Ending): Pick<CommandResult, 'sandboxHint'> {
    const sandboxHint = this.sandbox.hint(output, {
      hasFailed: ending !== undefined && !(ending.kind === 'exit' && ending.code === 0),
      keptRunning: this.isWriting || ending?.kind === 'timeout',
    });
    return sandboxHint ? { sandboxHint } : {};
  }

  async stop(kind: 'timeout' | 'abort'): Promise<void> {
    this.#stopping ??= endProcesses(this.#mark, this.groups).then(() => ({ kind }));
    // The call must end even if its process cannot: one that waits on a dead disk, say.
    this.#settle(await this.#stopping);
  }

  /** Stops it on an abort, or when the time is up. */
  limit(signal: AbortSignal, timeoutMs?: number): void {
    const abort = (): void => void this.stop('abort');
    const timer = timeoutMs && setTimeout(() => this.stop('timeout'), Math.min(timeoutMs, LONGEST_TIMER_MS));
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void this.ended.then(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    });
  }

  /** Lets the host program end while this runs. */
  unref(): void {
    this.#child.unref();
  }

  async #end(): Promise<Ending> {
    const own = await new Promise<Ending>((resolve) => {
      this.#settle = resolve;
      this.#child.once('exit', (code, signal) => resolve(endingOf(code, signal)));
    });
    this.#child.stdin?.destroy();
    const ending = (await this.#stopping) ?? own;
    this.drain();
    for (const pause of STRAGGLER_PAUSES_MS) {
      if (!this.isWriting) break;
      await sleep(pause);
      this.drain();
    }
    return ending;
  }
}

function endingOf(code: number | null, signal: string | null): Ending {
  if (code === null) return { kind: 'signal', signal: signal ?? 'an unknown signal' };
  return { kind: 'exit', code };
}
