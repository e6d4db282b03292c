import type { Checkpoints } from '@helve/checkpoint';
import type {
  CapturedOutput,
  Effect,
  Job,
  ProgramOptions,
  Progress,
  SuggestedRule,
  Tool,
  ToolResult,
  User,
} from '@helve/core';
import type { HostOptions, SandboxMode, SandboxStatus } from '@helve/host';
import type { PermissionMode, Permissions, RulesInForce, SandboxRules } from '@helve/policy';

export interface RuntimeOptions extends User, Pick<HostOptions, 'resizeImage' | 'ripgrep'> {
  tools: readonly Tool[];
  /** The project's folder. The default is the program's own working folder. */
  cwd?: string;
  /** The environment of commands. The model's credentials are removed from it. The default is the program's own environment. */
  env?: Record<string, string | undefined>;
  /** Returns true for a further variable that commands must not see. It is asked again before each command. */
  shouldHideVariable?(name: string, value: string): boolean;
  permissions?: Permissions;
  /**
   * Folders outside the workspace that can be read without a question. Rules and secret file names still apply.
   * @internal
   */
  readableFolders?: readonly string[];
  /** The default mode is `auto`: the sandbox is used if it is available. */
  sandbox?: SandboxRules & { mode?: SandboxMode };
  /** @internal Variables for shell commands only. They never decide which programs the runtime or a tool starts. */
  shellEnv?: Record<string, string>;
  /** Functions that can deny or rewrite each call, and replace its result. */
  hooks?: CallHooks;
  /** Records what each call changes, for undo. */
  checkpoints?: Checkpoints;
  /** Stores the rules of an "always" answer, once no call is changing files. They apply to this runtime at once. */
  saveRules?(rules: readonly SuggestedRule[]): void | Promise<void>;
  /** Stores the host of an "always" answer, for `sandbox.network.allowedDomains`. */
  saveHost?(host: string): void | Promise<void>;
  /** Receives messages for the user that the model does not need, such as a checkpoint that failed. */
  onNotice?(text: string): void;
  /** Called when a background job ends without having been stopped. `startedBy` is the `agent` of its scope. */
  onJobEnd?(job: Job, startedBy: Scope['agent']): void;
}

/**
 * Functions that see every call of every scope. If one throws before the call, the call is denied.
 *
 * @example
 * const hooks = { beforeCall: ({ tool }) => (tool.name === 'Write' ? { decision: 'ask' } : undefined) };
 */
export interface CallHooks {
  /** Called when the input has been parsed, before any rule is applied. */
  beforeCall?(call: HookCall): Awaitable<HookDecision | undefined>;
  /** Called if the rules and the mode say that the call needs approval, even if there is nobody to ask. */
  beforeApproval?(call: HookCall): Awaitable<HookDecision | undefined>;
  /** It may return another result. It is not called if the call was interrupted, or if a hook denied it. */
  afterCall?(call: HookCall, result: CallResult, state: { hasRun: boolean }): Awaitable<CallResult | undefined>;
}

type Awaitable<Value> = Value | Promise<Value>;

/** A call as a hook sees it. */
export interface HookCall {
  id: string;
  tool: Tool;
  input: unknown;
  scope: Scope;
  signal: AbortSignal;
  /** Asks the tool what the call would do. */
  effects(): Promise<Effect[]>;
}

/** A hook's answer. Without `decision`, the rules decide. */
export interface HookDecision {
  /** `allow` acts as an allow rule that names the tool, so whatever outranks such a rule outranks it too. */
  decision?: 'allow' | 'ask' | 'deny';
  /** The model is told this for `deny`, and the user for `ask`. */
  reason?: string;
  /** Replaces the input. The new input is parsed and judged as if the model had sent it. */
  input?: unknown;
}

/** @internal */
export interface HookProgram extends Pick<ProgramOptions, 'cwd' | 'input' | 'env' | 'timeoutMs'> {
  /** Text for bash, or with `args` the name of a program. By default it starts in the workspace. */
  command: string;
  args?: readonly string[];
  /** By default it runs in the sandbox, unless `sandbox.excludedCommands` covers it. */
  sandboxed?: boolean;
  /** Calls go on while it runs, and its changes are recorded as a background job's are. */
  inBackground?: boolean;
  maxBytes?: number;
  signal?: AbortSignal;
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
  /**
   * Called with the real path of each file that the call sets out to read or write. A shell command reports none.
   * @internal
   */
  onFileAccess?(path: string): void;
}

export interface CallResult<Data = unknown> extends ToolResult<Data> {
  /** A rule, the mode or the user refused it. */
  denied?: true;
}

/** One agent's use of a workspace. Each scope has its own tools, mode, working folder, files read and queue of calls. */
export interface Scope {
  /** The working folder. A shell command's `cd` changes it. */
  readonly cwd: string;
  readonly tools: readonly Tool[];
  mode: PermissionMode;
  /** Names a subagent to hooks. */
  readonly agent?: { id: string; type: string };
  /** Throws if the name is taken. */
  addTool(tool: Tool): void;
  /** A call that has already started continues. An unknown name is ignored. */
  removeTool(name: string): void;
  /**
   * Takes a call through the whole pipeline. It never rejects. Calls run in the order in which they were made, except
   * that adjacent concurrency-safe calls overlap. A tool may call this too.
   */
  run(call: ToolCall, options?: RunOptions): Promise<CallResult>;
  /** Describes the parts of a shell command, the verdict and the rule that decided it. */
  explain(command: string): Promise<string>;
  /**
   * Whether a permission rule would match a call of the named tool with these effects, if it were a deny rule.
   * @internal
   */
  matchesRule(rule: string, tool: string, effects: readonly Effect[]): Promise<boolean>;
  /**
   * Runs a program that the user configured. No rule judges it and nobody is asked, but undo covers its changes.
   * @internal
   */
  runHookProgram(program: HookProgram): Promise<CapturedOutput>;
  /** Call this when the model loses its history. Write then requires a new Read before it replaces a file. */
  forgetFilesRead(): void;
  /**
   * Creates a scope for another agent. It starts with this one's working folder, tools and mode, and no files read. With
   * `mode: () => parent.mode`, it follows every change of the parent's mode, and its own cannot be set.
   */
  createScope(options?: {
    tools?: readonly Tool[];
    mode?: PermissionMode | (() => PermissionMode);
    agent?: Scope['agent'];
  }): Scope;
}

/** A workspace's sandbox, rules and checkpoints, together with the scope of its first agent. */
export interface Runtime extends Scope {
  readonly workspace: string;
  readonly rules: RulesInForce;
  /**
   * Sets rules that apply besides `permissions`, in place of those of the last call. Throws if one is malformed.
   * @internal
   */
  setTemporaryRules(rules: Pick<Permissions, 'allow' | 'deny'>): void;
  /** @internal Whether a deny or ask rule covers reading this absolute path, or else whether it may hold secrets. */
  restrictionOnReading(path: string): 'rule' | 'secret' | undefined;
  sandboxStatus(): Promise<SandboxStatus>;
  runningJobs(): number;
  /** @internal The ports of background jobs that are bridged to the machine's loopback. */
  jobPorts(): number[];
  /** Ends every process that calls started, and removes the temporary folder. */
  close(): Promise<void>;
}
