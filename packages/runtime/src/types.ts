import type { Checkpoints } from '@helve/checkpoint';
import type { Progress, SuggestedRule, Tool, ToolResult, User } from '@helve/core';
import type { HostOptions, SandboxMode, SandboxStatus } from '@helve/host';
import type { PermissionMode, Permissions, RulesInForce, SandboxRules } from '@helve/policy';

export interface RuntimeOptions extends User, Pick<HostOptions, 'resizeImage' | 'ripgrep'> {
  tools: readonly Tool[];
  /** The project's folder. The default is the program's own working folder. */
  cwd?: string;
  /** What commands inherit, less the model's credentials. The default is the program's own environment. */
  env?: Record<string, string | undefined>;
  permissions?: Permissions;
  /** The default mode is `auto`: on, wherever it is available. */
  sandbox?: SandboxRules & { mode?: SandboxMode };
  /** Records what each call changes, for undo. */
  checkpoints?: Checkpoints;
  /** Stores the rules of an "always" answer. They hold for this runtime in any case. */
  saveRules?(rules: readonly SuggestedRule[]): void | Promise<void>;
  /** What the user should know and the model need not, such as a checkpoint that failed. */
  onNotice?(text: string): void;
}

export interface ToolCall {
  name: string;
  input: unknown;
  id?: string;
}

/** `approve` and `answer` stand in for the runtime's own, for this call. */
export interface RunOptions extends User {
  signal?: AbortSignal;
  /** The user wrote this call, so it is not asked about. Deny rules, validation and the sandbox still hold. */
  approved?: boolean;
  /** The call passed its checks, and starts. */
  onStart?(): void;
  onProgress?(progress: Progress): void;
}

export interface CallResult extends ToolResult {
  /** A rule, the mode or the user refused it. */
  denied?: true;
}

export interface Runtime {
  readonly workspace: string;
  /** The working folder. It starts as the workspace, and a shell command's `cd` moves it. */
  readonly cwd: string;
  readonly tools: readonly Tool[];
  readonly rules: RulesInForce;
  mode: PermissionMode;
  /** Throws if the name is taken. */
  addTool(tool: Tool): void;
  /**
   * Takes a call through the whole pipeline. It never rejects. Calls made together run in order, except that
   * neighbours that are concurrency-safe overlap.
   */
  run(call: ToolCall, options?: RunOptions): Promise<CallResult>;
  /** The parts of a shell command, the verdict and the deciding rule, as text. */
  explain(command: string): Promise<string>;
  sandboxStatus(): Promise<SandboxStatus>;
  runningJobs(): number;
  /** Ends every process that calls started, and removes the temporary folder. */
  close(): Promise<void>;
}
