import { AsyncLocalStorage } from 'node:async_hooks';
import type { Tool } from '@helve/core';
import { createHost } from '@helve/host';
import { createPolicy } from '@helve/policy';
import type { Services } from './call.ts';
import { CallQueue } from './call-queue.ts';
import { createScope } from './scope.ts';
import type { TypedRuntime } from './typed-runtime.ts';
import type { Runtime, RuntimeOptions } from './types.ts';
import { WriteLock } from './write-lock.ts';

/**
 * Creates the pipeline that guards tools: rules, the sandbox, approvals and bounded output.
 *
 * @example
 * const runtime = createRuntime({ tools: [readTool, bashTool], permissions: { allow: ['Bash(npm test)'] } });
 * const result = await runtime.run({ name: 'Bash', input: { command: 'npm test' } });
 * await runtime.close();
 */
export function createRuntime<Tools extends Tool = Tool>(
  options: RuntimeOptions & { tools: readonly Tools[] },
): TypedRuntime<Tools>;
export function createRuntime(options: RuntimeOptions): Runtime;
export function createRuntime(options: RuntimeOptions): Runtime {
  const { cwd = process.cwd(), env = process.env, permissions, sandbox, resizeImage, ripgrep } = options;
  const writableFolders = [...(permissions?.additionalDirectories ?? []), ...(sandbox?.writablePaths ?? [])];
  const host = createHost({
    workspace: cwd,
    env,
    shellEnv: options.shellEnv,
    shouldHideVariable: options.shouldHideVariable,
    sandbox: sandbox?.mode ?? 'auto',
    writableFolders,
    resizeImage,
    ripgrep,
  });
  const { workspace, home, tempDir, inspector, oldBashVersion } = host;
  const privatePaths = [env.XDG_CONFIG_HOME, env.XDG_DATA_HOME].flatMap((base) => (base ? `${base}/helve` : []));
  if (options.checkpoints?.directory) privatePaths.push(options.checkpoints.directory);
  const policy = createPolicy({
    workspace,
    home,
    tempDir,
    inspector,
    permissions,
    sandbox,
    privatePaths,
    readableFolders: options.readableFolders,
    env: { ...env, ...options.shellEnv },
    oldBashVersion,
  });
  const services: Services = {
    options,
    host,
    policy,
    questions: new CallQueue(),
    writeLock: new WriteLock(),
    blockedCalls: new Set(),
    currentCall: new AsyncLocalStorage(),
  };

  return Object.assign(createScope(services, { tools: options.tools, mode: permissions?.defaultMode ?? 'default' }), {
    workspace,
    rules: policy.rules,
    setTemporaryRules: policy.setTemporaryRules,
    restrictionOnReading: policy.restrictionOnReading,
    sandboxStatus: () => host.sandboxStatus(),
    runningJobs: () => host.runningJobs(),
    jobPorts: () => host.jobPorts(),
    async close() {
      await host.close();
      await services.savingAnswers;
    },
  });
}
