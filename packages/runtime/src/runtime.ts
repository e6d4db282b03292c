import { createHost } from '@helve/host';
import { createPolicy } from '@helve/policy';
import type { Services } from './call.ts';
import { runCall } from './pipeline.ts';
import { Registry } from './registry.ts';
import { Turns } from './turns.ts';
import type { Runtime, RuntimeOptions } from './types.ts';

/**
 * Gives tools their guards: rules, the sandbox, approvals and bounded output.
 *
 * @example
 * const runtime = createRuntime({ tools: [readTool, bashTool], permissions: { allow: ['Bash(npm test)'] } });
 * const result = await runtime.run({ name: 'Bash', input: { command: 'npm test' } });
 * await runtime.close();
 */
export function createRuntime(options: RuntimeOptions): Runtime {
  const { cwd = process.cwd(), env = process.env, permissions, sandbox, resizeImage, ripgrep } = options;
  const registry = new Registry();
  for (const tool of options.tools) registry.add(tool);

  const host = createHost({ workspace: cwd, env, sandbox: sandbox?.mode ?? 'auto', resizeImage, ripgrep });
  const { workspace, home, tempDir, inspector } = host;
  const privatePaths = [env.XDG_CONFIG_HOME, env.XDG_DATA_HOME].flatMap((base) => (base ? `${base}/helve` : []));
  const policy = createPolicy({ workspace, home, tempDir, inspector, permissions, sandbox, privatePaths });
  const services: Services = { options, registry, host, policy, calls: new Turns(), questions: new Turns() };

  return {
    workspace,
    get cwd() {
      return host.cwd;
    },
    tools: registry.tools,
    get rules() {
      return policy.rules;
    },
    get mode() {
      return policy.mode;
    },
    set mode(mode) {
      policy.mode = mode;
    },
    addTool: (tool) => registry.add(tool),
    run: (call, runOptions = {}) => runCall(call, runOptions, services),
    async explain(command) {
      const hasSandbox = (await host.sandboxStatus()).kind === 'on';
      return policy.explain(command, {
        tool: 'Bash',
        isReadOnly: false,
        requiresPermission: false,
        cwd: host.cwd,
        hasSandbox,
      });
    },
    sandboxStatus: () => host.sandboxStatus(),
    runningJobs: () => host.runningJobs(),
    close: () => host.close(),
  };
}
