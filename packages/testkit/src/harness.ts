import { type Progress, textOf } from '@helve/core';
import { type CallResult, createRuntime, type RunOptions, type Runtime, type RuntimeOptions } from '@helve/runtime';
import { createWorkspace, type Workspace, type WorkspaceOptions } from './workspace.ts';

/** Without `permissions`, every tool is allowed. `env` is merged into the workspace's clean environment. */
export type HarnessOptions = WorkspaceOptions & Omit<RuntimeOptions, 'cwd'>;

export interface HarnessResult extends CallResult {
  text: string;
  progress: Progress[];
}

/** Runs tools through the real pipeline in a temporary workspace. */
export interface Harness extends AsyncDisposable {
  readonly workspace: Workspace;
  readonly runtime: Runtime;
  run(name: string, input: unknown, options?: RunOptions): Promise<HarnessResult>;
  close(): Promise<void>;
}

/**
 * @example
 * await using harness = createHarness({ tools: [readTool], files: { 'a.txt': 'hello\n' } });
 * expect((await harness.run('Read', { file_path: 'a.txt' })).text).toContain('hello');
 */
export function createHarness({ files, git, env, ...options }: HarnessOptions): Harness {
  const workspace = createWorkspace({ files, git });
  const runtime = createRuntime({
    permissions: { allow: options.tools.map((tool) => tool.name) },
    ...options,
    cwd: workspace.dir,
    env: { ...workspace.env, ...env },
  });
  const close = async (): Promise<void> => {
    await runtime.close();
    workspace.remove();
  };

  return {
    workspace,
    runtime,
    async run(name, input, runOptions) {
      const progress: Progress[] = [];
      const onProgress = (step: Progress): void => {
        progress.push(step);
        runOptions?.onProgress?.(step);
      };
      const result = await runtime.run({ name, input }, { ...runOptions, onProgress });
      return { ...result, text: textOf(result), progress };
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

/**
 * Whether this machine has a working sandbox.
 *
 * @example
 * test.skipIf(!(await hasSandbox()))('it cannot write outside the workspace', …);
 */
export async function hasSandbox(): Promise<boolean> {
  await using harness = createHarness({ tools: [] });
  return (await harness.runtime.sandboxStatus()).kind === 'on';
}
