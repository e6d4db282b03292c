import { once } from 'node:events';
import { type Checkpoints, createCheckpoints } from '@helve/checkpoint';
import type { Tool } from '@helve/core';
import { messageOf } from '@helve/core';
import { createRuntime, type Runtime, type RuntimeOptions } from '@helve/runtime';
import { Failure } from '../agent/errors.ts';
import { Notices } from '../agent/notices.ts';
import type { Flags } from '../commands/flags.ts';
import { builtInTools } from '../tools.ts';
import { customTools, startServers } from './extensions/load.ts';
import { dataPath } from './locations.ts';
import { ripgrep } from './ripgrep.ts';
import { existingFolder } from './settings/flags.ts';
import { type LoadOptions, loadSettings } from './settings/load.ts';
import type { Settings } from './settings/settings.ts';
import { onShutdown } from './shutdown.ts';

/** The tools and their guards, set up from the settings and flags. Every command that runs a tool starts here. */
export interface Workbench {
  settings: Settings;
  runtime: Runtime;
  checkpoints: Checkpoints;
  notices: Notices;
  /** Settles when each MCP server has given its tools or failed. */
  toolsReady(signal: AbortSignal): Promise<void>;
  /** Gets the sandbox ready, and gives notice if there is none. */
  checkSandbox(): Promise<void>;
  mcpReport(): string[];
  close(): Promise<void>;
}

interface WorkbenchOptions extends Pick<LoadOptions, 'askTrust'> {
  /** Someone can answer the model's questions. */
  canAnswer?: boolean;
  /** Whether to start the MCP servers. The default is true. */
  withServers?: boolean;
  /** Whether custom tools come with their views. */
  withViews?: boolean;
  /** Offer only the tools of these names. */
  only?: readonly string[];
  onNotice?(text: string): void;
}

export const workspaceOf = (flags: Flags): string => existingFolder('--cwd', flags.cwd ?? '.');

/** The folders besides the workspace that sandboxed commands may write. */
export const writableFoldersOf = (settings: Settings): string[] => [
  ...settings.list('permissions.additionalDirectories'),
  ...settings.list('sandbox.writablePaths'),
];

export const openCheckpoints = (workspace: string, writableFolders?: string[]): Checkpoints =>
  createCheckpoints({ workspace, directory: dataPath('checkpoints'), exclude: [dataPath()], writableFolders });

export async function openWorkbench(flags: Flags, options: WorkbenchOptions = {}): Promise<Workbench> {
  const { askTrust, canAnswer = false, withServers = true, only, onNotice } = options;
  const workspace = workspaceOf(flags);
  const notices = new Notices();
  if (onNotice) notices.listen(onNotice);
  const settings = await loadSettings({ workspace, flags, askTrust, onProblem: notices.add });
  const checkpoints = openCheckpoints(workspace, writableFoldersOf(settings));
  const runtime = createRuntime({
    ...guardsFrom(settings),
    tools: [],
    cwd: workspace,
    checkpoints,
    ripgrep,
    resizeImage: async (image, limits) => (await import('../agent/resize-image.ts')).resizeImage(image, limits),
    saveRules: async (rules) => (await import('./settings/save.ts')).saveRules(workspace, rules),
    onNotice: notices.add,
  });
  const servers = withServers ? await startServers(settings, workspace, notices) : undefined;
  let closing: Promise<unknown> | undefined;
  const close = async (): Promise<void> => {
    closing ??= Promise.allSettled([runtime.close(), servers?.close(), checkpoints.close()]);
    await closing;
  };
  onShutdown(close);

  const offer = (tool: Tool, source: string): void => {
    try {
      if (!only || only.includes(tool.name)) runtime.addTool(tool);
    } catch (error) {
      notices.add(`${source}: ${messageOf(error)}`);
    }
  };
  for (const tool of builtInTools(settings, { canAnswer })) offer(tool, 'Helve');
  for (const { tool, file } of await customTools(settings, flags, notices, options.withViews)) offer(tool, file);
  const served = servers?.tools.then((tools) => {
    for (const tool of tools) offer(tool, 'An MCP server');
  });

  const checkSandbox = async (): Promise<void> => {
    const status = await runtime.sandboxStatus();
    if (status.kind !== 'unavailable') return;
    const problem = `There is no sandbox: ${status.reason} ${status.remedy}`;
    if (settings.value('sandbox.mode') === 'require') throw new Failure(problem);
    notices.add(`${problem} Until then commands run unconfined, and auto mode asks about them.`);
  };
  if (settings.value('sandbox.mode') === 'require') await checkSandbox();

  return {
    settings,
    runtime,
    checkpoints,
    notices,
    async toolsReady(signal) {
      if (served && !signal.aborted) await Promise.race([served, once(signal, 'abort')]);
      signal.throwIfAborted();
    },
    checkSandbox,
    mcpReport: () => servers?.report() ?? [],
    close,
  };
}

function guardsFrom(settings: Settings): Pick<RuntimeOptions, 'permissions' | 'sandbox'> {
  return {
    permissions: {
      allow: settings.list('permissions.allow'),
      ask: settings.list('permissions.ask'),
      deny: settings.list('permissions.deny'),
      defaultMode: settings.value('permissions.defaultMode'),
      additionalDirectories: settings.list('permissions.additionalDirectories'),
    },
    sandbox: {
      mode: settings.value('sandbox.mode'),
      network: settings.value('sandbox.network'),
      writablePaths: settings.list('sandbox.writablePaths'),
      excludedCommands: settings.list('sandbox.excludedCommands'),
    },
  };
}
