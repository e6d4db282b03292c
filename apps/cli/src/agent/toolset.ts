import { once } from 'node:events';
import { homedir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Checkpoints, createCheckpoints } from '@helve/checkpoint';
import { messageOf, type Tool } from '@helve/core';
import { expandHome } from '@helve/core/guard';
import { type CallHooks, createRuntime, type Runtime, type RuntimeOptions } from '@helve/runtime';
import { UserError } from './errors.ts';
import type { Hooks } from './hooks/hooks.ts';
import type { ServerTools } from './mcp/server-tools.ts';
import type { McpServers } from './mcp/types.ts';
import type { Notices } from './notices.ts';
import { turnLabel } from './turn-label.ts';
import { workspaceId } from './workspace-id.ts';

/** How long after the start a request waits for the MCP servers. A slower server joins later. */
const SERVER_WAIT_MS = 10_000;

export interface ToolsetOptions
  extends Omit<RuntimeOptions, 'cwd' | 'checkpoints' | 'hooks' | 'onNotice' | 'resizeImage'> {
  /** The project's folder, as a real path. */
  workspace: string;
  /** Where conversations and checkpoints are stored. */
  dataFolder: string;
  /** `exclude` lists more disposable paths, in the syntax of .gitignore. */
  undo?: { exclude?: readonly string[] };
  notices: Notices;
  mcpServers?: McpServers;
  hooks?: Hooks;
  /** For a client whose turns cannot be seen: undo takes back one call at a time, with what its hooks changed. */
  isEachCallATurn?: boolean;
}

/** A workspace's tools with their runtime and checkpoints. The commands that need no model use it without an agent. */
export class Toolset {
  readonly runtime: Runtime;
  readonly checkpoints: Required<Checkpoints>;
  readonly #options: ToolsetOptions;
  /** Undefined if there are no MCP servers. */
  readonly serverTools: Promise<ServerTools> | undefined;
  readonly #waitEnds = performance.now() + SERVER_WAIT_MS;
  readonly #closeController = new AbortController();
  /** Fires when `close` is called. */
  readonly closeSignal: AbortSignal = this.#closeController.signal;
  #closing: Promise<unknown> | undefined;

  constructor(options: ToolsetOptions) {
    const { workspace, dataFolder, notices, mcpServers } = options;
    this.#options = options;
    this.checkpoints = openCheckpoints(workspace, dataFolder, options);
    this.runtime = createRuntime({
      ...options,
      cwd: workspace,
      hooks: options.isEachCallATurn ? this.#beginningTurns(options.hooks?.calls) : options.hooks?.calls,
      checkpoints: this.checkpoints,
      resizeImage: async (image, limits) => (await import('./resize-image.ts')).resizeImage(image, limits),
      onNotice: notices.add,
    });
    this.serverTools =
      mcpServers &&
      import('./mcp/server-tools.ts').then(
        ({ ServerTools }) => new ServerTools(mcpServers, this.runtime, (tools) => this.add(tools, 'An MCP server')),
      );
  }

  /** Returns the tools that were added. One whose name is taken is left out, with a notice that starts with `origin`. */
  add(tools: readonly Tool[], origin: string): Tool[] {
    return tools.flatMap((tool) => {
      try {
        this.runtime.addTool(tool);
        return [tool];
      } catch (error) {
        this.#options.notices.add(`${origin}: ${messageOf(error)}`);
        return [];
      }
    });
  }

  /** Waits until every MCP server has connected or failed. Unless `waitForSlow` is set, the wait is limited. */
  async ready(signal: AbortSignal, { waitForSlow = false } = {}): Promise<void> {
    const { mcpServers, notices } = this.#options;
    if (mcpServers && !signal.aborted) {
      await this.serverTools;
      const limit = waitForSlow
        ? []
        : [sleep(Math.max(0, this.#waitEnds - performance.now()), undefined, { ref: false })];
      await Promise.race([mcpServers.started, once(signal, 'abort'), ...limit]);
    }
    signal.throwIfAborted();
    for (const { name, status } of mcpServers?.states() ?? []) {
      if (status === 'starting')
        notices.add(`MCP server ${name} is still starting. Its tools are added when it is ready.`);
    }
  }

  /** Starts the sandbox. If there is none, this throws when the settings require one, and adds a notice otherwise. */
  async checkSandbox(): Promise<void> {
    const status = await this.runtime.sandboxStatus();
    if (status.kind !== 'unavailable') return;
    const problem = `There is no sandbox: ${status.reason} ${status.remedy}`;
    if (this.#options.sandbox?.mode === 'require') throw new UserError(problem);
    this.#options.notices.add(`${problem} Until then commands run unconfined, and auto mode asks about them.`);
  }

  mcpReport(): string[] {
    return this.#options.mcpServers?.report() ?? [];
  }

  async close(): Promise<void> {
    const { mcpServers } = this.#options;
    this.#closeController.abort();
    // Jobs must have ended before their last changes are recorded.
    const tools = (): Promise<void> => this.runtime.close().finally(() => this.checkpoints.close());
    this.#closing ??= Promise.allSettled([tools(), mcpServers?.close()]);
    await this.#closing;
  }

  #beginningTurns(hooks: CallHooks | undefined): CallHooks {
    const beforeCall: CallHooks['beforeCall'] = (call) => {
      this.checkpoints.beginTurn({ label: turnLabel(`${call.tool.name} ${JSON.stringify(call.input)}`) });
      return hooks?.beforeCall?.(call);
    };
    return { ...hooks, beforeCall };
  }
}

/** The folders besides the workspace that sandboxed commands may write. */
export const writableFoldersOf = ({
  permissions,
  sandbox,
}: Pick<RuntimeOptions, 'permissions' | 'sandbox'>): string[] => [
  ...(permissions?.additionalDirectories ?? []),
  ...(sandbox?.writablePaths ?? []),
];

/** Without `guards`, the checkpoints can only undo and redo. */
export function openCheckpoints(
  workspace: string,
  dataFolder: string,
  guards?: Pick<ToolsetOptions, 'permissions' | 'sandbox' | 'undo'>,
): Required<Checkpoints> {
  const absolute = (folder: string): string => path.resolve(workspace, expandHome(folder, homedir()));
  return createCheckpoints({
    workspace,
    id: workspaceId(workspace, dataFolder),
    directory: path.join(dataFolder, 'checkpoints'),
    addedFolders: guards?.permissions?.additionalDirectories?.map(absolute),
    disposable: guards?.undo?.exclude,
    exclude: [dataFolder, ...(guards?.sandbox?.writablePaths ?? []).map(absolute)],
    writableFolders: guards && writableFoldersOf(guards),
  });
}
