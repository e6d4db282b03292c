import type { ChangedFile, Restoration } from '@helve/checkpoint';
import type { Job, Tool, User } from '@helve/core';
import type { Effort, Message, TokenCounts } from '@helve/model';
import type { PermissionMode, RulesInForce, SandboxStatus } from '@helve/runtime';
import type { PastRequest } from './conversation/model-context.ts';
import type { ConversationSummary } from './conversation/store.ts';
import type { AgentEvent } from './events.ts';
import type { GitReport } from './git-report.ts';
import type { McpControls } from './mcp/types.ts';
import type { ModelOptions } from './model-selection.ts';
import type { PromptCommand, SkillDefinition } from './skills/types.ts';
import type { OutputSchema } from './structured-output.ts';
import type { ToolsetOptions } from './toolset.ts';

/** The content of an `agents/*.md` file. */
export interface SubagentDefinition {
  name: string;
  description: string;
  /** Undefined means all tools. */
  tools?: readonly string[];
  disallowedTools: readonly string[];
  /** An id or an alias. Undefined means the model of the agent that starts it. */
  model?: string;
  /** Its system prompt. */
  body: string;
  file: string;
}

export interface AgentConfig extends ToolsetOptions, ModelOptions {
  /** The folders that hold the user's own instructions. */
  userFolders?: readonly string[];
  skills?: readonly SkillDefinition[];
  /** The types of subagent besides the built-in ones. Without this list, there is no Agent tool. */
  subagents?: readonly SubagentDefinition[];
  /** Each turn must end with a value that matches it. */
  outputSchema?: OutputSchema;
  /** Replaces Helve's own part of the system prompt. */
  systemPrompt?: string;
  /** The id of the first conversation. */
  conversationId?: string;
  /** For an agent that holds one conversation and gets its prompt at once: a report that is already under way. */
  gitReport?: GitReport;
  isBypassDisabled?: boolean;
  appendSystemPrompt?: string;
  maxTurns?: number;
  /** The version of the bash that runs commands, if it is older than the model would assume. */
  oldBashVersion?: string;
  /** Stores the mode that later runs in this project start in. */
  saveMode?(mode: PermissionMode): Promise<void>;
}

export interface TurnOptions {
  /** Interrupts the turn. */
  signal?: AbortSignal;
  /** Answers this turn's questions, in place of the agent's own `approve`. */
  user?: User;
}

/** What goes with a prompt. Each file that it mentions with `@` is attached as a call of Read. */
export interface Attachments {
  /** The text that the user typed. Its mentions need no approval, unlike those that were piped or pasted. */
  typed?: string;
  /** In any common format and size. */
  images?: readonly { name: string; bytes: Uint8Array }[];
}

export interface RestoreOptions {
  /** Reports what would change, and changes nothing. */
  dryRun?: boolean;
  /** Overwrites conflicting work, after saving it. */
  force?: boolean;
  /** The paths to leave as they are. */
  keep?: string[];
}

export interface RewindOptions extends RestoreOptions {
  restore: 'both' | 'files' | 'conversation';
}

/** `currentTurn` is the turn that ran last, and `lastTurn` is the last one that changed something. */
export type ChangeScope = 'currentTurn' | 'lastTurn' | 'conversation';

interface Usage {
  usage: TokenCounts;
  /** Undefined if a price is unknown. */
  costUsd?: number;
}

/** The state of the agent and of its current conversation. */
export interface AgentStatus extends Usage {
  conversationId: string;
  model: string;
  mode: PermissionMode;
  /** How to connect a model. Undefined if one is connected. */
  connectionAdvice?: string;
  context: { used: number; window: number };
  runningJobs: number;
  /** The ports at which the user can reach background jobs. */
  jobPorts: number[];
}

/** Everything that a front end can do. One turn runs at a time. */
export interface Agent {
  readonly workspace: string;
  /** The folder that the paths in calls and results are relative to. A command can change it. */
  readonly workingFolder: string;
  readonly tools: readonly Tool[];
  readonly rules: RulesInForce;
  /** The slash commands that `send` expands: skills, custom commands, `/init` and MCP servers' prompts. */
  readonly commands: readonly PromptCommand[];
  /** Undefined leaves it to the model. */
  effort: Effort | undefined;
  mode: PermissionMode;

  /** Starts a turn when the first event is read. It never throws: a failure is reported by the `end` event. */
  send(prompt: string, options?: TurnOptions & Attachments): AsyncIterable<AgentEvent>;
  /**
   * Gives the running turn a message, which the model gets with the next tool result. A `steering` event follows, or else
   * `end` returns it in `undelivered`. False if no turn that `send` started is running.
   */
  steer(text: string, attachments?: Attachments): boolean;
  /** Takes a steering message back. False if it is no longer waiting. */
  withdraw(text: string): boolean;
  /** Runs a call that the user typed, and so needs no approval. The model is told about it with the next prompt. */
  runTool(name: string, input: unknown, options?: TurnOptions): AsyncIterable<AgentEvent>;
  compact(focus: string, options?: TurnOptions): AsyncIterable<AgentEvent>;
  /** Stops the running turn, and resolves when it has ended. */
  interrupt(): Promise<void>;

  /** Throws if the agent cannot work as configured: a required sandbox is missing, or a budget cannot be enforced. */
  validate(): Promise<void>;
  /** Starts the sandbox and loads the prices ahead of the first turn. It never rejects. */
  warmUp(options?: { prices?: boolean }): Promise<void>;
  /** Waits until every MCP server has connected or failed, or the time for that is over. A slow one joins later. */
  toolsReady(signal: AbortSignal): Promise<void>;
  /** Cheap enough to call on every frame. */
  status(): AgentStatus;
  sandboxStatus(): Promise<SandboxStatus>;
  /** What this agent has used, in all its conversations. */
  totalUsage(): Promise<Usage>;
  /** Each subagent's part of this conversation's usage. */
  subagentUsage(): (Usage & { description: string })[];
  /** Listens for background jobs that end by themselves, during a turn or between turns. */
  onJobEnd(listener: (job: Job) => void): void;
  /** One line for each MCP server: its name, state and tools, or why it failed. */
  mcpReport(): string[];
  /** Undefined if no MCP server is set up. */
  readonly mcp: McpControls | undefined;
  /** Listens for notices from outside a turn, such as a bad setting. Earlier notices are replayed. */
  onNotice(listener: (text: string) => void): void;
  /** Takes a name or an alias. Throws if that would leave the agent without a connected model. */
  setModel(model: string): Promise<void>;
  /** Asks the configured servers for the names of their models. */
  listModels(): Promise<string[]>;
  /** Changes the mode, for later runs in this project too. If it cannot be stored, a notice says so. */
  saveMode(mode: PermissionMode): Promise<void>;

  /** Starts a new conversation. */
  clear(): void;
  conversations(): ConversationSummary[];
  /** Takes an id or the start of one. With `fork`, it continues in a copy. Throws if it cannot be opened. */
  resume(id: string, options?: { fork?: boolean; forkId?: string }): void;
  /** The conversation as the model sees it. Text that Helve added is in `<helve-note>` tags. */
  history(): readonly Message[];
  /** Every request of the conversation, oldest first, including those from before a compaction. */
  requests(): readonly PastRequest[];

  /** The files that this conversation changed, each with its diff and a way to revert it. */
  changes(scope: ChangeScope): Promise<ChangedFile[]>;
  undo(options?: RestoreOptions & { rest?: boolean }): Promise<Restoration>;
  redo(options?: RestoreOptions): Promise<Restoration>;
  /**
   * Goes back to before the request with this index. The conversation continues in a fork, so the abandoned attempt
   * can be resumed. If the files cannot be restored, the conversation stays as it is too.
   */
  rewind(request: number, options: RewindOptions): Promise<Restoration>;
  /** After `resume`: gives the files the resumed attempt's state. There are no results if they already have it. */
  restoreAttempt(options?: RestoreOptions): Promise<Restoration[]>;

  /** Interrupts the running turn, ends every process that the agent started, and releases the conversation. */
  close(): Promise<void>;
}
