import type { Question } from './context.ts';
import type { Preview } from './result.ts';

/** A rule that would make this question unnecessary next time. */
export interface SuggestedRule {
  /** `permissions.allow` or `sandbox.excludedCommands`. */
  list: 'allow' | 'excludedCommands';
  rule: string;
}

export interface ApprovalRequest {
  /**
   * `call`: the call as it stands. `override`: it failed a check that only the user may override.
   * `further`: it turned out to need something that it did not declare.
   */
  kind: 'call' | 'override' | 'further';
  callId: string;
  tool: string;
  input: unknown;
  /** Why the user is asked, a sentence each. */
  reasons: string[];
  preview?: Preview;
  /** The call would discard work or skip a safeguard, so the default answer should be no. */
  isDangerous?: boolean;
  /** The rules that "always" would save. Without these or `host`, this must be asked every time. */
  suggestions: SuggestedRule[];
  /** There is a sandbox, and `auto` mode would not have asked. */
  allowedInAuto?: boolean;
  /** Set if a running command waits to connect to this host. "Always" adds it to `sandbox.network.allowedDomains`. */
  host?: string;
  /** Set if a subagent asks: the description of its task. */
  subagent?: string;
  /** Set if a subagent asks: its working folder, to which the paths in `input` and `preview` are relative. */
  cwd?: string;
}

export type Approval = boolean | { allow: true; always?: boolean } | { allow: false; reason?: string };

/** The person or program that answers questions. Without `approve`, a call that needs approval is denied. */
export interface User {
  approve?(request: ApprovalRequest, signal: AbortSignal): Approval | Promise<Approval>;
  /** The chosen labels or the typed text; undefined to decline. */
  answer?(question: Question, signal: AbortSignal): Promise<string[] | undefined>;
}
