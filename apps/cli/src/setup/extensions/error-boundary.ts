import { messageOf, type Tool, ToolError } from '@helve/core';
import { shutdownSignal } from '../shutdown.ts';

interface RunningCall {
  source: string;
  fail?(error: Error): void;
}

/** Stops custom tools, which run in this process, from ending it. Only the command line installs it, and only for them. */
export class ErrorBoundary {
  readonly #onProblem: (text: string) => void;
  readonly #sources: string[] = [];
  readonly #running = new Set<RunningCall>();

  constructor(onProblem: (text: string) => void) {
    const { exit } = process;
    this.#onProblem = onProblem;
    process.on('uncaughtException', this.#onUnhandled).on('unhandledRejection', this.#onUnhandled);
    process.exit = (code) => {
      if (shutdownSignal.aborted) return exit(code);
      throw new Error(`It called process.exit(${code ?? ''}).`);
    };
  }

  /** An error whose stack passes through this file or folder is attributed to that tool. */
  watch(source: string): void {
    this.#sources.push(source);
  }

  /** A callback that threw may never settle the call that waits for it, so an unhandled error fails that tool's running calls. */
  guard(tool: Tool, source: string): Tool['call'] {
    const running = this.#running;
    const call = tool.call.bind(tool);
    return async function* (input, context) {
      const steps = call(input, context);
      const entry: RunningCall = { source };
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
    const source = this.#sources.find((each) => stack.includes(each));
    const place = stack.split('\n').find((line) => /^\s+at /.test(line) && line.includes(source ?? '/'));
    const problem = `An error was left unhandled: ${messageOf(error)}`;
    this.#onProblem(place ? `${problem} (${place.trim()})` : problem);
    for (const call of this.#running) if (!source || call.source === source) call.fail?.(new ToolError(problem));
  };
}
