import type { CapturedOutput } from '@helve/core';
import type { Confinement, Guard } from '@helve/core/guard';
import { runningCallOf, type ScopeState, type Services } from './call.ts';
import { createNetworkGate } from './network-gate.ts';
import { Recorder } from './recorder.ts';
import type { HookProgram } from './types.ts';

const refuse = (): Promise<never> => Promise.reject(new Error('The guard of a hook only starts its program.'));

/** Runs a program that the user configured. No permission rule judges it, but undo records what it changes. */
export async function runHookProgram(
  program: HookProgram,
  scope: ScopeState,
  services: Services,
): Promise<CapturedOutput> {
  const { command, args, sandboxed = true, inBackground, signal = new AbortController().signal, ...options } = program;
  const { host, policy } = services;
  const parent = runningCallOf(services);
  const call = { id: '', tool: { name: 'Hook' }, input: {}, approved: true, user: {}, signal, scope, services, parent };
  const recorder = new Recorder(call);
  let onEnd = (): void => {};
  const ended = new Promise<void>((resolve) => {
    onEnd = resolve;
  });

  const guard: Guard = {
    signal,
    async authorizeCommand(): Promise<Confinement> {
      if (!sandboxed || (await host.sandboxStatus()).kind !== 'on') return { sandboxed: false };
      const confinement = await policy.confineHook(args ? [command, ...args] : command);
      const needsProxy = confinement.sandboxed && !confinement.network;
      return needsProxy ? { ...confinement, proxy: createNetworkGate(call) } : confinement;
    },
    async beforeCommand() {
      await recorder.beforeCommand();
      if (!inBackground) return;
      recorder.watchBackground(command, ended);
      await recorder.finish();
    },
    onBackground: (_, survivorsEnded) => recorder.watchBackground(command, survivorsEnded),
    authorizePath: refuse,
    authorizeFetch: refuse,
    isHidden: policy.isHidden,
  };
  try {
    const argv = args ? [command, ...args] : ['bash', '-c', command];
    return await scope.host
      .machineFor(guard)
      .processes.capture(argv, { ...options, cwd: options.cwd ?? host.workspace });
  } finally {
    onEnd();
    await recorder.finish();
  }
}
