import type { Tool } from '@helve/core';
import { findBash, oldBashVersion, programSearchFor } from '@helve/system';
import { startGitReport } from '../agent/git-report.ts';
import { Notices } from '../agent/notices.ts';
import { Toolset, type ToolsetOptions, writableFoldersOf } from '../agent/toolset.ts';
import type { AgentConfig } from '../agent/types.ts';
import { connect } from './connection.ts';
import { loadSetup } from './definitions/load.ts';
import { customTools, startServers } from './extensions/load.ts';
import type { Flags } from './flags.ts';
import { loadHooks } from './hooks.ts';
import { dataPath } from './locations.ts';
import { ripgrep } from './ripgrep.ts';
import { workspaceOf } from './settings/flags.ts';
import type { LoadOptions } from './settings/load.ts';
import { networkOf } from './settings/network.ts';
import type { Settings } from './settings/settings.ts';
import { onShutdown, shutdownSignal } from './shutdown.ts';

interface ConfigOptions extends Pick<LoadOptions, 'askTrust' | 'howToTrust'> {
  /** The terminal is the front end: the model can ask questions, and custom tools are loaded with their views. */
  isInteractive?: boolean;
  /** Someone can answer the model's questions. The default is `isInteractive`. */
  canAnswer?: boolean;
  /** False for the commands that run tools without a model. */
  isForAgent?: boolean;
  /** The first prompt of a new conversation follows at once, so git can start on its report while the tools load. */
  hasPrompt?: boolean;
  /** Whether to start the MCP servers. The default is true. */
  withServers?: boolean;
  /** The MCP servers start when this resolves. */
  startServersAfter?: Promise<void>;
  /** Offer only the tools with these names. */
  only?: readonly string[];
  onNotice?(text: string): void;
}

/** Turns the flags, the environment and the settings files into an agent's configuration. */
export async function loadAgentConfig(
  flags: Flags,
  options: ConfigOptions = {},
): Promise<AgentConfig & { notifications: boolean }> {
  const { askTrust, howToTrust, withServers = true, startServersAfter, onNotice } = options;
  const workspace = workspaceOf(flags);
  const notices = new Notices();
  if (onNotice) notices.listen(onNotice);
  const { settings, definitions } = await loadSetup({ workspace, flags, askTrust, howToTrust, onProblem: notices.add });
  const guards = guardsOf(settings);
  const gitReport = options.hasPrompt
    ? startGitReport({ workspace, ...guards }, { isStarting: true, signal: shutdownSignal })
    : undefined;
  const providers = connect(settings, notices.add);
  const model = settings.value('model');
  // The key of the model that is set is hidden from the start, even if no agent is opened.
  if (model) providers.locate(model);
  const shouldHideVariable = providers.isCredentialInUse;
  const mcpServers = withServers
    ? await startServers(settings, { cwd: workspace, shouldHideVariable }, notices, startServersAfter)
    : undefined;
  onShutdown(() => mcpServers?.close());
  const tools = await loadTools(settings, flags, notices, options);
  // Git's report has two steps, and the second starts only when the event loop runs.
  if (gitReport) await Bun.sleep(1);

  return {
    workspace,
    notices,
    mcpServers,
    tools,
    dataFolder: dataPath(),
    ...definitions,
    ripgrep,
    saveRules: async (rules) => (await import('./settings/save.ts')).saveRules(workspace, rules),
    saveMode: async (mode) => (await import('./settings/save.ts')).saveMode(workspace, mode),
    saveHost: async (host) => (await import('./settings/save.ts')).saveHost(workspace, host),
    ...guards,
    gitReport,
    oldBashVersion: oldBashOnMac(workspace, settings),
    providers,
    shouldHideVariable,
    model: flags.model,
    defaultModel: model,
    stallTimeoutMs: settings.value('stallTimeoutMs'),
    effort: settings.value('effort'),
    contextWindow: settings.value('contextWindow'),
    maxOutputTokens: settings.value('maxOutputTokens'),
    prices: settings.map('prices'),
    hooks: await loadHooks(settings, workspace, notices),
    shellEnv: Object.fromEntries(settings.map('env')),
    isBypassDisabled: settings.value('permissions.disableBypassPermissionsMode') !== undefined,
    conversationId: flags.sessionId,
    systemPrompt: flags.systemPrompt,
    appendSystemPrompt: flags.appendSystemPrompt,
    notifications: settings.value('notifications') ?? true,
    maxTurns: flags.maxTurns,
    maxBudgetUsd: flags.maxBudgetUsd,
  };
}

/** The tools without a model, for the commands that need none. They are closed when the program exits. */
export async function openToolset(
  flags: Flags,
  options: ConfigOptions & Pick<ToolsetOptions, 'isEachCallATurn'>,
): Promise<Toolset> {
  const config = await loadAgentConfig(flags, { ...options, isForAgent: false });
  const toolset = new Toolset({ ...config, isEachCallATurn: options.isEachCallATurn });
  onShutdown(() => toolset.close());
  if (config.sandbox?.mode === 'require') await toolset.checkSandbox();
  return toolset;
}

async function loadTools(settings: Settings, flags: Flags, notices: Notices, options: ConfigOptions): Promise<Tool[]> {
  const { isInteractive, canAnswer = isInteractive, isForAgent, only } = options;
  const { builtInTools } = await import('../tools.ts');
  const tools = builtInTools({ gitCommit: settings.value('gitCommit'), canAnswer, isForAgent });
  const namesOf = ({ name, aliases }: Tool): string[] => [name, ...aliases];
  for (const { tool, file } of await customTools(settings, flags, notices, isInteractive)) {
    const taken = namesOf(tool).find((name) => tools.flatMap(namesOf).includes(name));
    if (taken) notices.add(`${file}: There is already a tool called ${taken}. Give one of them another name.`);
    else tools.push(tool);
  }
  return tools.filter(({ name }) => !only || only.includes(name));
}

/** Only macOS still ships bash 3, so other systems do not start a process to ask. */
function oldBashOnMac(workspace: string, settings: Settings): string | undefined {
  if (process.platform !== 'darwin') return undefined;
  const bash = findBash(programSearchFor(workspace, writableFoldersOf(guardsOf(settings))));
  return bash && oldBashVersion(bash);
}

export function guardsOf(settings: Settings): Pick<AgentConfig, 'permissions' | 'sandbox' | 'undo'> {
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
      network: networkOf(settings),
      bridgePorts: settings.value('sandbox.bridgePorts'),
      writablePaths: settings.list('sandbox.writablePaths'),
      excludedCommands: settings.list('sandbox.excludedCommands'),
    },
    undo: { exclude: settings.list('undo.exclude') },
  };
}
