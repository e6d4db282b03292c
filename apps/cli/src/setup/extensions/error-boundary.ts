import { messageOf, type Tool, ToolError } from '@helve/core';
import { shutdownSignal } from '../shutdown.ts';

type OnProblem = (text: string) => void;

interface RunningCall {
  source: string;
  onProblem: OnProblem;
  fail?(error: Error): void;
}

/** Stops custom tools, which run in this process, from ending it. Only the command line installs it, and only for them. */
export class ErrorBoundary {
  static #installed: ErrorBoundary | undefined;
  /** Each tool's file or folder, with the reporter of the agent that loaded it last. */
  readonly #sources = new Map<string, OnProblem>();
  readonly #running = new Set<RunningCall>();

  /** The process has one boundary, however many agents an editor opens. */
  static install(): ErrorBoundary {
    ErrorBoundary.#installed ??= new ErrorBoundary();
    return ErrorBoundary.#installed;
  }

  private constructor() {
    const { exit } = process;
    process.on('uncaughtException', this.#onUnhandled).on('unhandledRejection', this.#onUnhandled);
    process.exit = (code) => {
      if (shutdownSignal.aborted) return exit(code);
      throw new Error(`It called process.exit(${code ?? ''}).`);
    };
  }

  /** An error whose stack passes through this file or folder is attributed to that tool. */
  watch(source: string, onProblem: OnProblem): void {
    this.#sources.set(source, onProblem);
  }

  /** A callback that threw may never settle the call that waits for it, so an unhandled error fails that tool's running calls. */
  guard(tool: Tool, source: string, onProblem: OnProblem): Tool['call'] {
    const running = this.#running;
    const call = tool.call.bind(tool);
    return async function* (input, context) {
      const steps = call(input, context);
      const entry: RunningCall = { source, onProblem };
      running.add(entry);
      try {
        for (;;) {
          const step = await new Promise<Awaited<ReturnType<typeof steps.next>>>((resolve, reject) => {
            entry.fail = reject;
            steps.next().then(resolve, reject);
          });
          if (step.done) return step.value;
          yield step.value;
        }
      } finally {
        running.delete(entry);
        steps.return('').catch(() => {});
      }
    };
  }

  readonly #onUnhandled = (error: unknown): void => {
    const stack = (error instanceof Error && error.stack) || '';
    const source = [...this.#sources.keys()].find((each) => stack.includes(each));
    const place = stack.split('\n').find((line) => /^\s+at /.test(line) && line.includes(source ?? '/'));
    const problem = `An error was left unhandled: ${messageOf(error)}`;
    const failed = [...this.#running].filter((call) => !source || call.source === source);
    const owners = [...this.#sources].filter(([each]) => !source || each === source).map(([, report]) => report);
    const reporters = failed.length ? failed.map((call) => call.onProblem) : owners;
    for (const report of new Set(reporters.length ? reporters : [console.error]))
      report(place ? `${problem} (${place.trim()})` : problem);
    for (const call of failed) call.fail?.(new ToolError(problem));
  };
}
