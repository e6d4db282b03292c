import { type Tool, ToolError } from '@helve/core';
import type { CallInfo, PermissionMode } from '@helve/policy';
import type { ScopeState, Services } from './call.ts';
import { CallQueue } from './call-queue.ts';
import { runCall } from './pipeline.ts';
import { Registry } from './registry.ts';
import type { Scope } from './types.ts';

interface InitialState {
  tools: readonly Tool[];
  mode: PermissionMode | (() => PermissionMode);
  cwd?: string;
  agent?: Scope['agent'];
}

export function createScope(services: Services, { tools, mode, cwd, agent }: InitialState): Scope {
  const { host, policy } = services;
  const registry = new Registry();
  for (const tool of tools) registry.add(tool);
  const state: ScopeState = {
    registry,
    isSubagent: agent !== undefined,
    get mode() {
      return typeof mode === 'function' ? mode() : mode;
    },
    set mode(next) {
      if (typeof mode === 'function') throw new ToolError("This agent's mode follows another's, and cannot be set.");
      mode = next;
    },
    host: host.createScope(cwd, (job) => services.options.onJobEnd?.(job, agent)),
    calls: new CallQueue(),
  };

  const scope: Scope = {
    agent,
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
    removeTool: (name) => registry.remove(name),
    run: (call, options = {}) => runCall(call, options, state, services, scope),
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
    matchesRule: (rule, tool, effects) => policy.matchesRule(rule, effects, { tool, cwd: state.host.cwd }),
    runHookProgram: async (program) => (await import('./hook-program.ts')).runHookProgram(program, state, services),
    forgetFilesRead: () => state.host.forgetFilesRead(),
    createScope: ({ tools = registry.tools, mode = state.mode, agent } = {}) =>
      createScope(services, { tools, mode, cwd: state.host.cwd, agent }),
  };
  return scope;
}
