import path from 'node:path';
import type { Changes, Processes, ToolContext } from '@helve/core';
import { obtainAnswer } from './approval.ts';
import type { Call } from './call.ts';
import type { CallGuard } from './guard.ts';
import { reviewPlan } from './plan-review.ts';
import type { Recorder } from './recorder.ts';

/** Each context has its own cache for `once`. */
export function createContext(call: Call, guard: CallGuard, recorder: Recorder): ToolContext {
  const { host } = call.services;
  const machine = call.scope.host.machineFor(guard);
  const computed = new Map<unknown, unknown>();

  const context: ToolContext = {
    callId: call.id,
    cwd: call.scope.host.cwd,
    workspace: host.workspace,
    tempDir: host.tempDir,
    signal: call.signal,
    ...machine,
    processes: withUninterruptible(machine.processes, call, guard),
    ask: {
      question: (question) => obtainAnswer(call, question),
      approval: (effect, why) => guard.authorize(guard.resolve(effect), why),
      plan: (markdown) => reviewPlan(call, markdown),
    },
    changes: changesOf(call, guard, recorder),
    once<Input, Value>(compute: (input: Input, context: ToolContext) => Value, input: Input): Value {
      if (!computed.has(compute)) computed.set(compute, compute(input, context));
      return computed.get(compute) as Value;
    },
  };
  return context;
}

function changesOf({ scope, services }: Call, guard: CallGuard, recorder: Recorder): Changes {
  // A link is not followed, because it is the link that has an author.
  const realPathOf = (file: string): string =>
    path.join(services.host.inspector.realPath(path.dirname(file), scope.host.cwd), path.basename(file));
  return {
    get conversation() {
      return recorder.recording?.conversation;
    },
    byThisCall: () => recorder.changedFiles(),
    byConversation: async () => (await recorder.recording?.conversationFiles?.()) ?? [],
    async ownContent(file, base) {
      const real = realPathOf(file);
      return guard.isHidden(real) ? undefined : recorder.recording?.ownContent?.(real, base);
    },
    async originOf(file) {
      const real = realPathOf(file);
      const origin = await recorder.recording?.originOf?.(real);
      return origin === real ? undefined : origin;
    },
  };
}

/** Sends an uninterruptible program through the same guard, with a signal that never fires. */
function withUninterruptible(processes: Processes, call: Call, guard: CallGuard): Processes {
  const uninterruptible = (): Processes => {
    const { signal } = new AbortController();
    return call.scope.host.machineFor({
      signal,
      authorizeCommand: (effect) => guard.authorizeCommand(effect, signal),
      beforeCommand: (confinement) => guard.beforeCommand(confinement, signal),
      unsavedPaths: () => guard.unsavedPaths(),
      onBackground: (command, ended) => guard.onBackground(command, ended),
      authorizeFetch: (url, redirectedFrom) => guard.authorizeFetch(url, redirectedFrom),
      authorizePath: (effect) => guard.authorizePath(effect),
      isHidden: (path) => guard.isHidden(path),
    }).processes;
  };
  return {
    capture: (argv, options) => (options?.uninterruptible ? uninterruptible() : processes).capture(argv, options),
    run: (argv, options) => (options?.uninterruptible ? uninterruptible() : processes).run(argv, options),
    shell: (command, options) => processes.shell(command, options),
  };
}
