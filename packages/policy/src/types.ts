import type { Effect, SuggestedRule } from '@helve/core';
import type { CommandEffect, Confinement, FetchPermit, Inspector, NetworkGate } from '@helve/core/guard';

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
  /**
   * `true` opens the network to sandboxed commands, and `false`, the default, closes it. With an object, they reach the
   * allowed hosts through a proxy, and the user is asked about any host that is in neither list.
   */
  network?: boolean | { allowedDomains?: readonly string[]; deniedDomains?: readonly string[] };
  /** Bridge the ports of background jobs to the machine's loopback. The default is true if `network` is an object. */
  bridgePorts?: boolean;
  writablePaths?: readonly string[];
  /** Commands that run outside the sandbox, written like the inside of a `Bash(...)` rule. */
  excludedCommands?: readonly string[];
}

export type RulesInForce = Record<'allow' | 'ask' | 'deny' | 'excludedCommands', readonly string[]>;

export type TemporaryRules = Pick<Permissions, 'allow' | 'deny'>;

export interface PolicyOptions {
  /** `workspace`, `home` and `tempDir` must be real paths, with no symbolic links. */
  workspace: string;
  home: string;
  tempDir: string;
  inspector: Inspector;
  permissions?: Permissions;
  sandbox?: SandboxRules;
  /** More paths to treat as credential stores, such as Helve's own folders when XDG variables relocate them. */
  privatePaths?: readonly string[];
  /** Folders outside the workspace that can be read without a question. */
  readableFolders?: readonly string[];
  /** The version of the bash that runs commands, if it is older than 4. It is asked for only when it matters. */
  oldBashVersion?(): string | undefined;
  /** The environment that commands inherit. */
  env?: Readonly<Record<string, string | undefined>>;
}

/** What the policy needs to know about one tool call, besides its effects. */
export interface CallInfo {
  tool: string;
  /** The mode of the agent that makes the call. */
  mode: PermissionMode;
  isReadOnly: boolean;
  requiresPermission: boolean;
  cwd: string;
  /** Whether the sandbox is on and works. */
  hasSandbox: boolean;
  /** Nobody can answer a question, whatever the mode. */
  isUnattended?: boolean;
  /** It counts as an allow rule that names the tool. */
  isAllowedByHook?: boolean;
  /** Why a hook wants the user to be asked. */
  hookQuestion?: string;
}

export interface Verdict {
  decision: 'allow' | 'ask' | 'deny';
  /** The reasons for the decision, one sentence each. */
  reasons: string[];
  /** The narrow rules that would turn this "ask" into "allow". Empty if none can. */
  suggestions: SuggestedRule[];
  /** The approval includes a read. Nothing about that file may be revealed before it, not even in an error message. */
  asksAboutRead: boolean;
  /** There is a sandbox, and `auto` mode would allow the call without asking. */
  allowedInAuto: boolean;
  /** The call would discard work or skip a safeguard. */
  isDangerous?: boolean;
}

/** One workspace's rules for the connections that commands make through the proxy. */
export interface NetworkPolicy extends Omit<NetworkGate, 'ask'> {
  allow(pattern: string): void;
}

export interface Policy {
  readonly rules: RulesInForce;
  readonly network: NetworkPolicy;
  readonly fetch: {
    /** The URL to request in place of one that a tool asks for. */
    upgrade(url: URL): URL;
    /** Call this only for a URL whose `network` effect is authorized. */
    permit(url: URL): FetchPermit;
  };
  addRules(rules: readonly SuggestedRule[]): void;
  /** Adds rules that last until the next call of this method. */
  setTemporaryRules(rules: TemporaryRules): void;
  /** The verdict on a call and the effects it declares. It is never "ask" in `dontAsk` or `bypassPermissions`. */
  judge(effects: readonly Effect[], callInfo: CallInfo): Promise<Verdict>;
  /** The verdict on one effect that a call did not declare. It does not judge the call itself. */
  judgeUndeclared(effect: Effect, callInfo: CallInfo): Promise<Verdict>;
  /** Whether an allowed command runs in the sandbox, and what it can access. Pass the object that it was judged with. */
  confine(effect: CommandEffect, callInfo: CallInfo): Promise<Confinement>;
  /** The sandbox for a hook's shell text or program. It has none if `sandbox.excludedCommands` covers it. */
  confineHook(command: string | readonly string[]): Promise<Confinement>;
  /** Whether the rule would match the call if it were a deny rule. A command that may match counts. */
  matchesRule(rule: string, effects: readonly Effect[], call: Pick<CallInfo, 'tool' | 'cwd'>): Promise<boolean>;
  /** Whether a search must leave out the file at this real path. */
  isHidden(path: string): boolean;
  /** Whether a deny or ask rule covers reading this absolute path, or else whether it may hold secrets. */
  restrictionOnReading(path: string): 'rule' | 'secret' | undefined;
  /** Describes the commands in a shell line, the verdict on each and the rule that decided it. */
  explain(command: string, callInfo: CallInfo): Promise<string>;
}
