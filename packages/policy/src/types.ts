import type { Effect, SuggestedRule } from '@helve/core';
import type { CommandEffect, Confinement, Inspector } from '@helve/core/guard';

export const PERMISSION_MODES = ['default', 'acceptEdits', 'auto', 'plan', 'dontAsk', 'bypassPermissions'] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export interface Permissions {
  allow?: readonly string[];
  ask?: readonly string[];
  deny?: readonly string[];
  defaultMode?: PermissionMode;
  additionalDirectories?: readonly string[];
}

export interface SandboxRules {
  /** Let sandboxed commands reach the network. */
  network?: boolean;
  writablePaths?: readonly string[];
  /** Commands that run outside the sandbox, written like the inside of a `Bash(...)` rule. */
  excludedCommands?: readonly string[];
}

export type RulesInForce = Record<'allow' | 'ask' | 'deny' | 'excludedCommands', readonly string[]>;

export interface PolicyOptions {
  /** Real paths, all three. */
  workspace: string;
  home: string;
  tempDir: string;
  inspector: Inspector;
  permissions?: Permissions;
  sandbox?: SandboxRules;
  /** Treated like the home folder's credential stores: the agent's own folders, where XDG variables move them. */
  privatePaths?: readonly string[];
}

/** The circumstances of one call. */
export interface CallInfo {
  tool: string;
  /** The mode of the agent that makes the call. */
  mode: PermissionMode;
  isReadOnly: boolean;
  requiresPermission: boolean;
  cwd: string;
  /** Whether the sandbox is on and works. */
  hasSandbox: boolean;
}

export interface Verdict {
  decision: 'allow' | 'ask' | 'deny';
  /** Why, a sentence each. */
  reasons: string[];
  /** The narrow rules that would turn this "ask" into "allow". Empty if none can. */
  suggestions: SuggestedRule[];
  /** A read is among the things asked about, so even an error message must wait for the approval. */
  guardsContent: boolean;
}

export interface Policy {
  readonly rules: RulesInForce;
  addRules(rules: readonly SuggestedRule[]): void;
  /** The verdict on a call and the effects it declares. It is never "ask" in `dontAsk` or `bypassPermissions`. */
  judge(effects: readonly Effect[], callInfo: CallInfo): Promise<Verdict>;
  /** The verdict on one effect that a call did not declare. The call itself is judged apart from this. */
  judgeFurther(effect: Effect, callInfo: CallInfo): Promise<Verdict>;
  /** Where a command runs, once it is allowed. */
  confine(effect: CommandEffect, callInfo: CallInfo): Promise<Confinement>;
  /** Whether a search must leave out the file at this real path. */
  isHidden(path: string): boolean;
  /** The parts of a shell command, the verdict and the deciding rule, as text. */
  explain(command: string, callInfo: CallInfo): Promise<string>;
}
