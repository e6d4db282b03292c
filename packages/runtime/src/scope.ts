import type { Tool } from '@helve/core';
import type { CallInfo, PermissionMode } from '@helve/policy';
import type { ScopeState, Services } from './call.ts';
import { CallQueue } from './call-queue.ts';
import { runCall } from './pipeline.ts';
import { Registry } from './registry.ts';
import type { Scope } from './types.ts';

interface InitialState {
  tools: readonly Tool[];
  mode: PermissionMode;
  cwd?: string;
}

export function createScope(services: Services, { tools, mode, cwd }: InitialState): Scope {
  const { host, policy } = services;
  const registry = new Registry();
  for (const tool of tools) registry.add(tool);
  const state: ScopeState = { registry, mode, host: host.createScope(cwd), calls: new CallQueue() };

  return {
    get cwd() {
      return state.host.cwd;
    },
    tools: registry.tools,
    get mode() {
      return state.mode;
    },
    set mode(mode) {
      state.mode = mode;
    },
    addTool: (tool) => registry.add(tool),
    run: (call, options = {}) => runCall(call, options, state, services),
    async explain(command) {
      const callInfo: CallInfo = {
        tool: 'Bash',
        mode: state.mode,
        isReadOnly: false,
        requiresPermission: false,
        cwd: state.host.cwd,
        hasSandbox: (await host.sandboxStatus()).kind === 'on',
      };
      return policy.explain(command, callInfo);
    },
    forgetFilesRead: () => state.host.forgetFilesRead(),
    createScope: ({ tools = registry.tools, mode = state.mode } = {}) =>
      createScope(services, { tools, mode, cwd: state.host.cwd }),
  };
}
