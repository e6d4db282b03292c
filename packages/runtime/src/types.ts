import type { Checkpoints } from '@helve/checkpoint';
import type { Progress, SuggestedRule, Tool, ToolResult, User } from '@helve/core';
import type { HostOptions, SandboxMode, SandboxStatus } from '@helve/host';
import type { PermissionMode, Permissions, RulesInForce, SandboxRules } from '@helve/policy';

export interface RuntimeOptions extends User, Pick<HostOptions, 'resizeImage' | 'ripgrep'> {
  tools: readonly Tool[];
  /** The project's folder. The default is the program's own working folder. */
  cwd?: string;
  /** The environment of commands. The model's credentials are removed from it. The default is the program's own environment. */
  env?: Record<string, string | undefined>;
  /** Returns true for a further variable that commands must not see. It is asked again before each command. */
  hideVariable?(name: string, value: string): boolean;
  permissions?: Permissions;
  /** Folders outside the workspace that can be read without a question. Rules and secret file names still apply. */
  readableFolders?: readonly string[];
  /** The default mode is `auto`: the sandbox is used if it is available. */
  sandbox?: SandboxRules & { mode?: SandboxMode };
  /** Records what each call changes, for undo. */
  checkpoints?: Checkpoints;
  /** Stores the rules of an "always" answer, once no call is changing files. They apply to this runtime at once. */
  saveRules?(rules: readonly SuggestedRule[]): void | Promise<void>;
  /** Stores the host of an "always" answer, for `sandbox.network.allowedDomains`. */
  saveHost?(host: string): void | Promise<void>;
  /** Receives messages for the user that the model does not need, such as a checkpoint that failed. */
  onNotice?(text: string): void;
}

export interface ToolCall {
  name: string;
  input: unknown;
  id?: string;
}

/** `approve` and `answer` replace the runtime's own for this call. */
export interface RunOptions extends User {
  signal?: AbortSignal;
  /** The user wrote this call, so it needs no approval. Deny rules, validation and the sandbox still apply. */
  approved?: boolean;
  /** Called when the call has passed its checks and is about to run. */
  onStart?(): void;
  onProgress?(progress: Progress): void;
  /** Called with the real path of each file that the call sets out to read or write. A shell command reports none. */
  onAccess?(path: string): void;
}

export interface CallResult extends ToolResult {
  /** A rule, the mode or the user refused it. */
  denied?: true;
}

/** One agent's use of a workspace. Each scope has its own tools, mode, working folder, files read and queue of calls. */
export interface Scope {
  /** The working folder. A shell command's `cd` changes it. */
  readonly cwd: string;
  readonly tools: readonly Tool[];
  mode: PermissionMode;
  /** Throws if the name is taken. */
  addTool(tool: Tool): void;
  /**
   * Takes a call through the whole pipeline. It never rejects. Calls run in the order in which they were made, except
   * that adjacent concurrency-safe calls overlap. A tool may call this too.
   */
  run(call: ToolCall, options?: RunOptions): Promise<CallResult>;
  /** Describes the parts of a shell command, the verdict and the rule that decided it. */
  explain(command: string): Promise<string>;
  /** Call this when the model loses its history. Write then requires a new Read before it replaces a file. */
  forgetFilesRead(): void;
  /** Creates a scope for another agent. It starts with this one's working folder, tools and mode, and no files read. */
  createScope(options?: { tools?: readonly Tool[]; mode?: PermissionMode }): Scope;
}

/** A workspace's sandbox, rules and checkpoints, together with the scope of its first agent. */
export interface Runtime extends Scope {
  readonly workspace: string;
  readonly rules: RulesInForce;
  /** Adds rules that last until the next call of this method. Throws if one is malformed. */
  setTemporaryRules(rules: Pick<Permissions, 'allow' | 'deny'>): void;
  /** Whether a deny or ask rule covers reading this absolute path, or else whether it may hold secrets. */
  readRestriction(path: string): 'rule' | 'secret' | undefined;
  sandboxStatus(): Promise<SandboxStatus>;
  runningJobs(): number;
  /** The ports of background jobs that are bridged to the machine's loopback. */
  jobPorts(): number[];
  /** Ends every process that calls started, and removes the temporary folder. */
  close(): Promise<void>;
}
