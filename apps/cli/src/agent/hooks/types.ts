export const HOOK_EVENTS = [
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'PermissionRequest',
  'UserPromptSubmit',
  'Stop',
  'SubagentStop',
  'SessionStart',
  'SessionEnd',
  'PreCompact',
  'Notification',
] as const;

export type HookEvent = (typeof HOOK_EVENTS)[number];

export const isHookEvent = (name: string): name is HookEvent => HOOK_EVENTS.includes(name as HookEvent);

/** A command that the user has set to run on an event. */
export interface Hook {
  event: HookEvent;
  matcher?: string;
  /** A permission rule that the call must match. */
  if?: string;
  /** Shell text, or with `args` the name of a program. */
  command: string;
  args?: string[];
  /** In seconds. */
  timeout?: number;
  /** Nothing waits for the hook, and it decides nothing. */
  async?: boolean;
  /** With `block`, a hook that crashes or times out blocks as if it had exited with 2. */
  onFailure?: string;
  /** The agent can edit the scripts that a project's hook calls, so such a hook runs in the sandbox. */
  isFromProject: boolean;
  /** Added to the environment. */
  env: Record<string, string>;
}
