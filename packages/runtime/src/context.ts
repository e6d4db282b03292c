import type { Processes, ToolContext } from '@helve/core';
import type { Call } from './call.ts';
import { obtainAnswer } from './consent.ts';
import type { CallGuard } from './guard.ts';

/** A context with nothing computed yet. */
export function createContext(call: Call, guard: CallGuard): ToolContext {
  const { host } = call.services;
  const machine = host.machineFor(guard);
  const computed = new Map<unknown, unknown>();

  const context: ToolContext = {
    callId: call.id,
    cwd: host.cwd,
    workspace: host.workspace,
    tempDir: host.tempDir,
    signal: call.signal,
    ...machine,
    processes: withUninterruptible(machine.processes, call, guard),
    ask: {
      question: (question) => obtainAnswer(call, question),
      approval: (effect, why) => guard.clear(guard.resolve(effect), why),
    },
    once<Input, Value>(look: (input: Input, context: ToolContext) => Value, input: Input): Value {
      if (!computed.has(look)) computed.set(look, look(input, context));
      return computed.get(look) as Value;
    },
  };
  return context;
}

/** Sends an uninterruptible program through the same guard, with a signal that never fires. */
function withUninterruptible(processes: Processes, call: Call, guard: CallGuard): Processes {
  const steady = (): Processes => {
    const { signal } = new AbortController();
    return call.services.host.machineFor({
      signal,
      clearCommand: (effect) => guard.clearCommand(effect, signal),
      beforeCommand: (confinement) => guard.beforeCommand(confinement, signal),
      clearPath: (effect) => guard.clearPath(effect),
      isHidden: (path) => guard.isHidden(path),
    }).processes;
  };
  return {
    capture: (argv, options) => (options?.uninterruptible ? steady() : processes).capture(argv, options),
    run: (argv, options) => (options?.uninterruptible ? steady() : processes).run(argv, options),
    shell: (command, options) => processes.shell(command, options),
  };
}
