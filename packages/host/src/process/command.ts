import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandResult, Ending } from '@helve/core';
import type { PreparedSandbox } from '@helve/sandbox';
import { endProcesses, findProcesses, hasExited, LONGEST_TIMER_MS } from '@helve/system';
import type { Pipe } from './pipes.ts';

/** The waits that let a child such as `> >(tee log)` finish writing after the command itself has exited. */
const LATE_OUTPUT_WAITS_MS = [1, 2, 4, 8, 16, 32];

/** A running command: one process and all its descendants. */
export class Command {
  /** Resolves when the command has ended and its output has been read. If it was stopped, no descendant is left. */
  readonly ended: Promise<Ending>;
  readonly sandbox: PreparedSandbox;
  readonly pid: number;
  readonly #child: ChildProcess;
  readonly #mark: string;
  readonly #pipes: Pipe[];
  #stopping?: Promise<Ending>;
  #settle: (ending: Ending) => void = () => {};

  constructor(child: ChildProcess, mark: string, pipes: Pipe[], sandbox: PreparedSandbox) {
    this.#child = child;
    this.pid = child.pid as number;
    this.#mark = mark;
    this.#pipes = pipes;
    this.sandbox = sandbox;
    this.ended = this.#end();
  }

  /** The command's process group. It is empty once the leader has exited, because the id may then be reused. */
  get groups(): number[] {
    return hasExited(this.#child) ? [] : [this.pid];
  }

  get processIds(): number[] {
    return findProcesses(this.#mark, this.groups).map(({ pid }) => pid);
  }

  /** Whether any process still has the output pipe open. */
  get isWriting(): boolean {
    return this.#pipes[0]?.isOpen === true;
  }

  /** Like `ended`, but it also waits until every descendant has closed the output pipe. */
  async outputClosed(): Promise<Ending> {
    await this.ended;
    await this.#pipes[0]?.closed;
    return this.#stopping ?? this.ended;
  }

  /** Writes the whole input and closes it. It is not an error if the program never reads it. */
  writeInput(input: string | Uint8Array | undefined): void {
    this.#child.stdin?.on('error', () => {}).end(input);
  }

  drain(): void {
    for (const pipe of this.#pipes) pipe.drain();
  }

  /** Later output is still read, so that a child left in the background does not block or die of SIGPIPE. */
  discardOutput(): void {
    for (const pipe of this.#pipes) pipe.sink = () => {};
  }

  /** Explains the output if the sandbox probably caused a problem. Omit `ending` while the command is running. */
  hint(output: string, ending?: Ending): Pick<CommandResult, 'sandboxHint'> {
    const sandboxHint = this.sandbox.hint(output, {
      hasFailed: ending !== undefined && !(ending.kind === 'exit' && ending.code === 0),
      keptRunning: this.isWriting || ending?.kind === 'timeout',
    });
    return sandboxHint ? { sandboxHint } : {};
  }

  async stop(kind: 'timeout' | 'abort'): Promise<void> {
    this.#stopping ??= endProcesses(this.#mark, this.groups).then(() => ({ kind }));
    // The call must end even if its process cannot be killed, for example while it waits on a failed disk.
    this.#settle(await this.#stopping);
  }

  /** Stops the command when the signal aborts or the timeout expires. Time spent waiting for the user is not counted. */
  stopOn(signal: AbortSignal, timeoutMs?: number): void {
    const abort = (): void => void this.stop('abort');
    const deadline = performance.now() + (timeoutMs ?? 0);
    let timer: ReturnType<typeof setTimeout> | undefined;
    const checkTimeout = (): void => {
      const leftMs = deadline + (this.sandbox.network?.command.waitedMs ?? 0) - performance.now();
      if (leftMs <= 0) void this.stop('timeout');
      else timer = setTimeout(checkTimeout, Math.min(leftMs, LONGEST_TIMER_MS));
    };
    if (timeoutMs) checkTimeout();
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void this.ended.then(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    });
  }

  /** Lets this program exit while the command is still running. */
  unref(): void {
    this.#child.unref();
  }

  async #end(): Promise<Ending> {
    const exit = await new Promise<Ending>((resolve) => {
      this.#settle = resolve;
      this.#child.once('exit', (code, signal) => resolve(endingOf(code, signal)));
    });
    this.#child.stdin?.destroy();
    const ending = (await this.#stopping) ?? exit;
    this.drain();
    for (const pause of LATE_OUTPUT_WAITS_MS) {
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
